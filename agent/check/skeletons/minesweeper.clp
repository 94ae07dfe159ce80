; Minesweeper rules, in Jess.     Name:
;
;     minesweeper solve --rules minesweeper.clp --explain     plays the test cases
;     minesweeper check minesweeper.clp                       says what to do next
;
; Your rules can match these facts. They are updated whenever the board changes:
;
;     (MineSquare (id 12) (row 1) (col 3) (status 2)
;                 (surroundingUnknowns 3 4 13) (numSurroundingFlags 1))
;     (MinefieldVariables (numberMines 10) (mineHeight 9) (mineWidth 9))
;     (Remaining (mines 7) (safe 40))
;
; A status is a revealed square's number, or ?*UNKNOWN*, or ?*FLAGGED_MINE*.
; Make a move with (reveal-square ?id) or (flag-square ?id).
; To work with lists, use length$, subsetp, intersection$, complement$ and union$.

; 1. Flag every square in a list of ids. The list may be empty.
(deffunction flagAllSurroundingUnknowns (?ids)
  TRUE)

; 2. Reveal every square in a list of ids.
(deffunction revealAllSurroundingUnknowns (?ids)
  TRUE)

; 3. Write rules that make only certain moves. Begin with the moves that a single number
;    proves. This rule matches every revealed number, and does nothing yet.
(defrule one-number
  "Explain here why the move is certain."
  (MineSquare (status ?number&:(> ?number ?*EMPTY_SQUARE*))
              (numSurroundingFlags ?flags)
              (surroundingUnknowns $?unknowns))
  =>
  )
