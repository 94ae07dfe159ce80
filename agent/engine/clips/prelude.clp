; The functions that every .clp rule file is given. A host-... function that is not defined here
; is a method in host.py. translate.py adds the templates.

(defglobal ?*host-ticks* = 0)

; ---- The hooks

(deffunction reveal-square (?id $?why) (host-move FALSE (str-cat "" (expand$ ?why)) ?id))
(deffunction flag-square (?id $?why) (host-move TRUE (str-cat "" (expand$ ?why)) ?id))
(deffunction revealAllSurroundingUnknowns ($?ids) (host-move FALSE "" ?ids))
(deffunction flagAllSurroundingUnknowns ($?ids) (host-move TRUE "" ?ids))
(deffunction conclude-that (?safe ?mines $?why)
  (host-conclude ?safe ?mines (str-cat "" (expand$ ?why)) FALSE))
(deffunction guess-that (?safe ?mines $?why)
  (host-conclude ?safe ?mines (str-cat "" (expand$ ?why)) TRUE))
(deffunction add-note ($?words) (host-note (str-cat "" (expand$ ?words))))
(deffunction mine-odds (?id) (host-odds ?id))
(deffunction all-unknowns () (host-unknowns))
(deffunction try-all-combinations ($?ignored) (host-combinations))
(deffunction best-guess ($?ignored) (host-guess))

; ---- Functions that translate.py wraps around arguments

(deffunction host-tick () (host-poll) (bind ?*host-ticks* 0))
(deffunction host-whole (?x) (if (floatp ?x) then (integer ?x) else ?x))
(deffunction host-text (?x) (if (multifieldp ?x) then (implode$ ?x) else ?x))
(deffunction host-router (?name) (if (eq (sym-cat ?name) stderr) then WSTDERR else ?name))
(deffunction host-if-new (?newest ?fact)
  (if (and (fact-addressp ?fact) (> (fact-index ?fact) ?newest)) then ?fact else FALSE))
(deffunction host-few (?items)
  (if (and (multifieldp ?items) (> (length$ ?items) 60000))
    then (host-refuse "expand$ takes at most 60,000 values; pass the list itself"))
  ?items)

; ---- Jess's version of each function that CLIPS has in another form, or lacks

(deffunction host-same (?a ?b)
  (if (and (numberp ?a) (numberp ?b)) then (= ?a ?b) else (eq ?a ?b)))
(deffunction host-equal (?a ?b)
  (if (and (lexemep ?a) (lexemep ?b)) then (eq (str-cat ?a) (str-cat ?b)) else
    (if (or (multifieldp ?a) (multifieldp ?b))
      then (host-refuse "= and <> compare numbers, not lists; use eq or neq"))
    (host-same ?a ?b)))
(deffunction jess-eq* (?a ?b $?others)
  (foreach ?c ?others (if (not (host-same ?a ?c)) then (return FALSE)))
  (host-same ?a ?b))
(deffunction jess-= (?a ?b $?others)
  (foreach ?c ?others (if (not (host-equal ?a ?c)) then (return FALSE)))
  (if (and (numberp ?a) (numberp ?b)) then (= ?a ?b) else (host-equal ?a ?b)))
(deffunction jess-!= (?a ?b $?others)
  (foreach ?c ?others (if (host-equal ?a ?c) then (return FALSE)))
  (if (and (numberp ?a) (numberp ?b)) then (<> ?a ?b) else (not (host-equal ?a ?b))))

; CLIPS's own versions drop repeated members, and take quadratic time.
(deffunction jess-complement$ (?first ?second)
  (if (and (< (length$ ?second) 100) (eq (union$ ?second) ?second))
    then (difference$ ?second ?first)
    else (host-select FALSE (subseq$ ?first 1 (length$ ?first)) ?second)))
(deffunction jess-intersection$ (?first ?second)
  (if (and (< (length$ ?second) 100) (eq (union$ ?second) ?second))
    then (intersection$ ?second ?first)
    else (host-select TRUE (subseq$ ?first 1 (length$ ?first)) ?second)))
(deffunction jess-member$ (?x ?items) (if (multifieldp ?x) then FALSE else (member$ ?x ?items)))

(deffunction jess-round (?x)
  (if (integerp ?x) then (return ?x))
  (bind ?up (integer (+ ?x 0.5)))
  (if (> ?up (+ ?x 0.5)) then (- ?up 1) else ?up))
(deffunction jess-e () (exp 1))
(deffunction jess-str-compare (?a ?b $?most) (host-compare (str-cat ?a) (str-cat ?b) ?most))
(deffunction jess-random ($?range) (host-random ?range))
(deffunction jess-seed (?seed) (host-seed ?seed))
(deffunction jess-fact-id (?x)
  (if (fact-addressp ?x) then (return (fact-index ?x)))
  (bind ?fact (fact-index-to-fact (integer ?x)))
  (if (not ?fact) then (host-refuse (str-cat "there is no fact f-" ?x)))
  ?fact)

; ---- Functions that must go through the host

(deffunction jess-retract ($?facts) (foreach ?fact ?facts (retract (host-own ?fact))) TRUE)
(deffunction jess-eval (?text) (eval (host-translate ?text)))
(deffunction jess-build (?text)
  (bind ?text (host-translate ?text))
  (or (eq ?text "") (build ?text)))
(deffunction jess-assert-string (?text) (jess-eval (str-cat "(assert " ?text ")")))
(deffunction jess-halt ($?ignored) (host-halt))
(deffunction jess-run ($?ignored) 0)
(deffunction jess-reset () (host-reset))
(deffunction jess-watch ($?kinds) (host-watch TRUE ?kinds))
(deffunction jess-unwatch ($?kinds) (host-watch FALSE ?kinds))
(deffunction jess-set-break (?rule) (host-break TRUE (create$ ?rule)))
(deffunction jess-remove-break ($?rules) (host-break FALSE ?rules))
