from rules.guess import why_guess as why_guess  # FORWARD
