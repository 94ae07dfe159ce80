; The deduction rules in Jess syntax. They reach the same boards as the Python ones.
;
;     minesweeper solve --rules rules/minesweeper.clp
;
; The templates, the globals and the hooks are supplied: see docs/jess.md.

(defglobal
  ?*ONE-NUMBER*   = -100
  ?*SUBSET*       = -200
  ?*INTERSECTION* = -300
  ?*MINE-COUNT*   = -400
  ?*CHAIN*        = -450
  ?*COMBINATIONS* = -500)

; ---- One number

(defrule all-safe
  "A number with all its mines flagged has only safe unknowns."
  (declare (salience ?*ONE-NUMBER*))
  (MineSquare (status ?n) (numSurroundingFlags ?n) (surroundingUnknowns ?first $?rest))
  =>
  (revealAllSurroundingUnknowns ?first ?rest))

(defrule all-mines
  "A number missing as many mines as it has unknowns has only mines left."
  (declare (salience ?*ONE-NUMBER*))
  (MineSquare (status ?n&:(> ?n ?*EMPTY_SQUARE*)) (numSurroundingFlags ?flags&:(< ?flags ?n))
              (surroundingUnknowns $?unknowns&:(= (length$ ?unknowns) (- ?n ?flags))))
  =>
  (flagAllSurroundingUnknowns ?unknowns))

; ---- Two numbers
;
; Each is still missing a mine, or `all-safe` would have dealt with it. The two facts are joined
; on a shared unknown, ?x, which the engine looks up in a hash table. Lists of unknowns are in
; reading order, so what two lists share before ?x lies before it in both.

(defrule subset-safe
  "If a subset holds all the mines a number is missing, its other unknowns are safe."
  (declare (salience ?*SUBSET*))
  (MineSquare (status ?na) (numSurroundingFlags ?fa&:(< ?fa ?na)) (surroundingUnknowns ?x $?a))
  (MineSquare (status ?nb) (numSurroundingFlags ?fb&:(< ?fb ?nb)) (surroundingUnknowns $?b1 ?x $?b2))
  (test (= (- ?na ?fa) (- ?nb ?fb)))
  (test (< (length$ ?a) (+ (length$ ?b1) (length$ ?b2))))
  (test (subsetp ?a ?b2))
  =>
  (revealAllSurroundingUnknowns ?b1 (complement$ ?a ?b2)))

(defrule subset-mines
  "If a subset leaves a number one mine short per other unknown, those are mines."
  (declare (salience ?*SUBSET*))
  (MineSquare (status ?na) (numSurroundingFlags ?fa&:(< ?fa ?na)) (surroundingUnknowns ?x $?a))
  (MineSquare (status ?nb) (numSurroundingFlags ?fb&:(< ?fb ?nb)) (surroundingUnknowns $?b1 ?x $?b2))
  (test (> (- ?nb ?fb) (- ?na ?fa)))
  (test (= (- (- ?nb ?fb) (- ?na ?fa)) (- (+ (length$ ?b1) (length$ ?b2)) (length$ ?a))))
  (test (subsetp ?a ?b2))
  =>
  (flagAllSurroundingUnknowns ?b1 (complement$ ?a ?b2)))

(defrule intersection
  "If one number's surplus over another fills its own unknowns, the other's are safe."
  (declare (salience ?*INTERSECTION*))
  (MineSquare (status ?na) (numSurroundingFlags ?fa&:(< ?fa ?na)) (surroundingUnknowns $?a1 ?x $?a2))
  (MineSquare (status ?nb) (numSurroundingFlags ?fb&:(< ?fb ?nb)) (surroundingUnknowns $?b1 ?x $?b2))
  (test (> (- ?nb ?fb) (- ?na ?fa)))
  (test (= (- (- ?nb ?fb) (- ?na ?fa)) (+ (length$ ?b1) (length$ (complement$ ?a2 ?b2)))))
  (test (= (length$ (intersection$ ?a1 ?b1)) 0))  ; once a pair: ?x is the first that they share
  =>
  (conclude-that (create$ ?a1 (complement$ ?b2 ?a2)) (create$ ?b1 (complement$ ?a2 ?b2))))

; ---- The total of mines

(defrule no-mines-left
  "When every mine is flagged, every unknown is safe."
  (declare (salience ?*MINE-COUNT*))
  (Remaining (mines 0) (safe ~0))
  =>
  (revealAllSurroundingUnknowns (all-unknowns)))

(defrule only-mines-left
  "When as many mines are left as unknowns, every unknown is a mine."
  (declare (salience ?*MINE-COUNT*))
  (Remaining (mines ~0) (safe 0))
  =>
  (flagAllSurroundingUnknowns (all-unknowns)))

(defrule count-safe
  "If one number needs every mine that is left, all unknowns away from it are safe."
  (declare (salience ?*MINE-COUNT*))
  (Remaining (mines ?mines&:(<= 1 ?mines 8)) (safe ?safe))
  (MineSquare (status ?n) (numSurroundingFlags ?f&:(< ?f ?n)) (surroundingUnknowns ?x $?near))
  (test (= (- ?n ?f) ?mines))
  (test (< (+ 1 (length$ ?near)) (+ ?mines ?safe)))
  =>
  (revealAllSurroundingUnknowns (complement$ (create$ ?x ?near) (all-unknowns))))

(defrule count-mines
  "If the mines that one number leaves over fill all unknowns away from it, flag them."
  (declare (salience ?*MINE-COUNT*))
  (Remaining (mines ?mines) (safe ?safe&:(<= 1 ?safe 8)))
  (MineSquare (status ?n) (numSurroundingFlags ?f&:(< ?f ?n)) (surroundingUnknowns ?x $?near))
  (test (< (- ?n ?f) ?mines))
  (test (= (- (+ 1 (length$ ?near)) (- ?n ?f)) ?safe))
  =>
  (flagAllSurroundingUnknowns (complement$ (create$ ?x ?near) (all-unknowns))))

; ---- Chains
;
; A bounds the mines on the squares it shares with B, and that bounds the rest of B. Because
; of `logical`, a group is retracted when a fact that it came from is.

(deffunction rest-of (?b ?b-least ?b-most ?a ?a-least ?a-most)
  "The least and most mines on the squares of B that A lacks, then those; empty if A adds nothing."
  (bind ?shared (intersection$ ?a ?b))
  (bind ?rest (complement$ ?shared ?b))
  (bind ?least-alone (max (- ?b-least (length$ ?shared)) 0))
  (bind ?most-alone (min ?b-most (length$ ?rest)))
  (bind ?least (max (- ?b-least ?a-most) ?least-alone))
  (bind ?most (min (- ?b-most (- ?a-least (length$ (complement$ ?shared ?a)))) ?most-alone))
  (if (and (> (length$ ?rest) 0) (<= ?least ?most) (or (> ?least ?least-alone) (< ?most ?most-alone)))
    then (create$ ?least ?most ?rest)
    else (create$)))

(deffunction assert-if-new (?found)
  (if (eq ?found (create$)) then (return))
  (bind ?least (nth$ 1 ?found))
  (bind ?most (nth$ 2 ?found))
  (bind ?squares (rest$ (rest$ ?found)))
  (if (not (any-factp ((?g Group)) (and (eq ?g:squares ?squares) (<= ?least ?g:least) (<= ?g:most ?most))))
    then (assert (Group (squares ?squares) (least ?least) (most ?most)))))

(defrule chain-start
  "One number bounds the mines on the rest of another."
  (declare (salience ?*CHAIN*))
  (logical
    (MineSquare (status ?na) (numSurroundingFlags ?fa&:(< ?fa ?na)) (surroundingUnknowns $?a1 ?x $?a2))
    (MineSquare (status ?nb) (numSurroundingFlags ?fb&:(< ?fb ?nb)) (surroundingUnknowns $?b1 ?x $?b2)))
  (test (or (> (length$ ?b1) 0) (not (subsetp ?b2 ?a2))))
  (test (= (length$ (intersection$ ?a1 ?b1)) 0))
  =>
  (assert-if-new (rest-of (create$ ?b1 ?x ?b2) (- ?nb ?fb) (- ?nb ?fb)
                          (create$ ?a1 ?x ?a2) (- ?na ?fa) (- ?na ?fa))))

(defrule chain-link
  "A group bounds the mines on the rest of a number."
  (declare (salience ?*CHAIN*))
  (logical
    (Group (least ?least) (most ?most&~0) (squares $?a1 ?x $?a2))
    (MineSquare (status ?n) (numSurroundingFlags ?f&:(< ?f ?n)) (surroundingUnknowns $?b1 ?x $?b2)))
  (test (and (<= ?least (+ (length$ ?a1) (length$ ?a2))) (= (length$ (intersection$ ?a1 ?b1)) 0)))
  =>
  (assert-if-new (rest-of (create$ ?b1 ?x ?b2) (- ?n ?f) (- ?n ?f) (create$ ?a1 ?x ?a2) ?least ?most)))

(defrule chain-narrow
  "A number bounds the mines on the rest of a group."
  (declare (salience ?*CHAIN*))
  (logical
    (Group (least ?least) (most ?most&~0) (squares $?b1 ?x $?b2))
    (MineSquare (status ?n) (numSurroundingFlags ?f&:(< ?f ?n)) (surroundingUnknowns $?a1 ?x $?a2)))
  (test (and (<= ?least (+ (length$ ?b1) (length$ ?b2))) (= (length$ (intersection$ ?a1 ?b1)) 0)))
  =>
  (assert-if-new (rest-of (create$ ?b1 ?x ?b2) ?least ?most (create$ ?a1 ?x ?a2) (- ?n ?f) (- ?n ?f))))

(defrule chain-safe
  "A group that holds no mine is safe."
  (declare (salience ?*CHAIN*))
  (Group (most 0) (squares $?squares))
  =>
  (conclude-that ?squares (create$)))

(defrule chain-mines
  "A group that holds as many mines as it has squares is all mines."
  (declare (salience ?*CHAIN*))
  (Group (least ?least) (squares $?squares&:(= (length$ ?squares) ?least)))
  =>
  (conclude-that (create$) ?squares))

; ---- When all of those have stalled

(defrule combinations
  "A square that is the same in every layout that fits is certain."
  (declare (salience ?*COMBINATIONS*))
  (Remaining)
  =>
  (try-all-combinations))
