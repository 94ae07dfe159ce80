// The types of the server's replies. Only `tsc` reads this file. The browser never loads it.

/** A square's id, which is row * cols + col. */
export type Square = number;
export type Edge = "top" | "right" | "bottom" | "left";
export type ClickAction = "reveal" | "flag" | "chord";

/** The replies to requests that only look at a tab, by the name of the request. */
export interface Views {
  state: State;
  history: Paging & { entries: HistoryEntry[] };
  facts: Lines;
  agenda: Lines;
  /** With the parameter `square`, the reply is an `Explanation` instead. */
  odds: Odds;
  draft: Partial<Upload> & { draft: Draft; conflict?: Conflict };
  score: { cases: CaseResult[]; compared: boolean };
  review: Review;
  /** The squares of a picture that look alike. A symbol is "?" if the group could not be read. */
  groups: { backdrop: Backdrop; groups: { squares: Square[]; symbol: string }[]; mines: number | null; cut: Edge[] };
  "review-proof": { proofs: Proof[] };
  "practice-topics": { topics: Topic[] };
  "practice-puzzle": Puzzle;
  "practice-mistakes": { puzzles: Puzzle[] };
  "practice-answer": Answer;
  "debug-why-not": WhyNot;
  /** Only the site has this view, and the action "use-rules". */
  "rule-text": { text: string };
  "debug-trace": { lines: string[] };
  "debug-profile": {
    rules: {
      rule: string;
      firings: number;
      moves: number;
      seconds: number;
      matching: number | null;
      tried: number | null;
      advice: string | null;
    }[];
    matching: number;
    shared: number;
  };
}

/** The requests that may change a tab. The reply to each is an `ActionReply`. */
export type Action =
  | ("new" | "open" | "case" | "use")
  | ("reveal" | "flag" | "lift" | "step" | "combinations" | "hint")
  | ("undo" | "redo" | "goto")
  | ("rule" | "reload" | "use-rules")
  | ("debug-watch" | "debug-break" | "debug-run" | "review-play" | "review-show");

/** The tab's board and game. */
export interface State {
  name: string;
  comments: string[];
  rows: number;
  cols: number;
  mines: number | null;
  cut: Edge[];
  /** One symbol for each square. */
  board: string;
  /** False for a position, whose mines are not known. */
  playable: boolean;
  turn: number;
  turns: number;
  canUndo: boolean;
  canRedo: boolean;
  /** The id of the board that is shown. `sheets` lists all the boards of the tab. */
  sheet: string;
  sheets: { id: string; name: string; turn: number }[];
  rules: Rule[];
  ruleFile: string | null;
  ruleError: string | null;
  /** Says which rules are in use while there is a `ruleError`. */
  ruleFallback: string;
  /** This grows with each load of the rule file. */
  ruleVersion: number;
  /** What rules printed outside any firing. */
  printed: string;
  debug: { warnings: string[]; rules: string[]; breaks: string[]; watch: string[] };
  review: "played" | "replay" | "saved" | null;
  /** The id of the game that there is to review, and the step of it that is on show, if one is. */
  reviewed: { game: string; step: number | null } | null;
  start?: [row: number, col: number] | null;
  /** The last turn is either a firing or a click. */
  firing?: Firing;
  click?: { action: ClickAction; square: Square; opened: number };
  outcome?: "solved" | "lost" | null;
  loss?: { square: Square; cause: string; flags: Square[] } | null;
  /** The mines are sent only when the game is over. */
  mineIds?: Square[];
}

/** The state after an action, and what the action has to report. */
export interface ActionReply extends State, Partial<Upload> {
  /** Why the engine stopped at a breakpoint. */
  paused?: string;
  /** Why no rule can fire. */
  stalled?: string;
  doubt?: Doubt | null;
  hint?: Firing;
  /** Why the server could not store the tab. */
  unkept?: string | null;
  /** An uploaded position that is impossible comes back as a draft, with its conflict. */
  draft?: Draft;
  conflict?: Conflict;
}

/** Flags that the numbers do not prove. The numbers rule out the `wrong` ones. */
export interface Doubt {
  flags: Square[];
  wrong: Square[];
  text: string;
  /** False if no layout of mines fits the flags. A hint's doubt does not have it. */
  canGoOn?: boolean;
}

export interface Rule {
  name: string;
  about: string;
  technique: string | null;
  on: boolean;
  fired: number;
}

/** The numbers that some reasoning uses, and the unknown squares around each of them. */
export interface Premises {
  numbers: Square[];
  sets: Square[][];
}

export interface Firing extends Premises {
  step: number;
  rule: string;
  why: string;
  moves: { square: Square; action: "reveal" | "flag"; certain: boolean; wrong: boolean }[];
  /** The squares of the facts that it asserted. */
  asserted: Square[];
  proofs: Proof[];
  changed: Square[];
  /** How many more squares opened because it revealed a 0. */
  flooded: number;
  printed?: string;
  derivation?: boolean;
}

export interface Proof extends Premises {
  why: string;
  mine: boolean;
  squares: Square[];
  /** The pattern, or "one number". */
  title: string;
  /** Each letter is in braces. It is empty if the rule gave its own reason. */
  caption: string;
  /** A capital letter is a number, and a small one is a box. */
  letters: Record<string, { squares: Square[]; ink: string }>;
  /** The SVG shapes of each letter, from back to front. A square is 32 units wide. */
  shapes: [letter: string, [tag: "path" | "rect" | "circle" | "text", Record<string, string | number>, string][]][];
  /** The unproven flags that it takes for unknown squares. */
  ignored: Square[];
  /** What earlier proofs settled, and this one uses. */
  earlierMines: Square[];
  earlierSafe: Square[];
  /** Each sentence of the caption, with the letters that it brings in. */
  steps: { caption: string; letters: string[] }[];
}

export interface Reason {
  squares: Square[];
  why: string;
}

export interface Odds {
  /** The chance of a mine, from 0 to 1. */
  risks: Record<Square, number>;
  estimated: boolean;
  /** True if the request was `quick`, and the best guess is still to be found. */
  pending: boolean;
  best: Square | null;
  why: string;
  summary: string;
  reasons: (Reason & { mine: boolean })[];
  guesses: Reason[];
  dead: Square[];
  fifties: Square[][];
  /** The player's flags that are wrong, and those that are not proven. `warning` is about the wrong ones. */
  wrong: Square[];
  unproven: Square[];
  warning: string;
}

export interface Explanation {
  /** Names the unproven flags that the proofs depend on. */
  caution?: string;
  title: string;
  why: string;
  proofs: Proof[];
  /** For a guess: how it compares with `rival`. The table's first row and first column are headings. */
  verdict?: "best" | "fine" | "worse";
  rival?: Square | null;
  table?: string[][];
}

export interface Paging {
  page: number;
  pages: number;
}

/** The turns from `first` to `turn`. Only `idle` derivations, which led to no move, share an entry. */
export interface HistoryEntry {
  first: number;
  turn: number;
  rule: string;
  idle?: boolean;
  derivation?: boolean;
  step?: number;
  squares?: string;
  printed?: string;
}

export interface Lines extends Paging {
  lines: [text: string, squares: Square[]][];
  matching: number;
  total: number;
}

export interface CaseResult {
  name: string;
  outcome: string;
  why: string;
  rules: [rule: string, moves: number][];
}

export interface WhyNot {
  rule: string;
  file: string;
  state: "blocked" | "off" | "fired" | "outranked" | "halted" | "over" | "next";
  conditions: { line: number | null; matches: number; text: string }[];
  /** The index of the first condition that nothing matches. */
  blocked_by: number | null;
  miss: { text: string } | null;
  why: string;
  /** The facts of the nearest miss, or of a full match. */
  drawn: { square: Square | null; unknowns: Square[] }[];
}

export interface Review {
  verdict: string;
  about: string;
  cautions: string[];
  summary: string[];
  size: { rows: number; cols: number; mines: number };
  start: string;
  mines: Square[];
  steps: ReviewStep[];
}

export interface ReviewStep {
  /** Null for a move that a rule made. */
  click: { seconds: number | null; action: ClickAction; row: number; col: number } | null;
  changes: [square: Square, symbol: string][];
  judged: Judgement[];
  moments: { label: "pause" | "wrong flag"; lead: string; proofs: Proof[] }[];
}

export interface Judgement {
  square: Square;
  kind: "first" | "certain" | "forced" | "needless" | "blunder" | "unjudged";
  label: Judgement["kind"] | "poor" | "unavoidable";
  fault: boolean;
  hit: boolean;
  why: string;
  /** The same as `why`, but without the proofs. */
  lead: string;
  brief: string;
  best: Square | null;
  safe: Square[];
  /** Proofs of a safe move that the player missed, and proofs that the clicked square is a mine. */
  missed: Proof[];
  refuted: Proof[];
}

/** A pattern or a technique to practise. */
export interface Topic {
  name: string;
  about: string;
}

export interface Puzzle {
  draft: Draft;
  question: string;
  /** On a large board, this is where to look. */
  near?: Square;
}

export interface Answer {
  right: boolean;
  text: string;
  why: string;
  proofs: Proof[];
}

/** A board as the editor holds it. */
export interface Draft {
  kind: "position" | "minefield";
  name: string;
  comment: string;
  lines: string[];
  mines: number | null;
  cut: Edge[];
  start: [row: number, col: number] | null;
  /** The id of the board, or a key for the file, that the draft came from. Only the page uses it. */
  source?: string | null;
}

/** A message. Each remedy is an option to set, and `effect` is a clause such as "To give the total". */
export interface Note {
  text: string;
  remedies?: { option: string; value: string | null; effect: string }[];
}

export interface Conflict {
  text: string;
  squares: [row: number, col: number][];
}

export interface ErrorReply extends Note {
  squares?: Conflict["squares"] | null;
  /** The rule that was firing when the error came, and what it had printed. */
  rule?: string;
  printed?: string;
}

/** What the reader of a file assumed, and where the board lies if the file is a picture. */
export interface Upload {
  notes: Note[];
  backdrop: Backdrop | null;
}

/** The size of a picture, and the lines between its squares, in pixels. */
export interface Backdrop {
  width: number;
  height: number;
  xs: number[];
  ys: number[];
}

/** The reply, with status 202, to a request that is still being worked on. */
export interface Progress {
  job?: string;
  doing: string;
  done: number;
  total: number;
  seconds?: number;
  /** True while Python itself is loading, which cannot be stopped. */
  loading?: boolean;
}

/** What the dialogs offer. `largest` is the limit on a file's size, in bytes. */
export interface Choices {
  presets: [name: string, size: [rows: number, cols: number, mines: number]][];
  needs: string[];
  cases: string[];
  largest: number;
  reads: { name: string; summary: string }[];
  writes: { name: string; summary: string; extension: string }[];
}
