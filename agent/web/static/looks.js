// How a square looks: by its .mine symbol, then under odds, then under a firing.

const HEAT = [[0, 255, 247, 214], [0.25, 253, 208, 122], [0.5, 247, 150, 84], [1, 226, 92, 80]];

const PLAIN = {
  H: { classes: "hidden", label: "hidden" },
  F: { classes: "hidden flag", text: "⚑", label: "flag" },
  M: { classes: "hidden flag", text: "⚑", tag: "✹", label: "flagged mine" },
  m: { classes: "hidden", text: "✹", label: "mine" },
  X: { classes: "wrong", text: "✹", label: "the mine that was hit" },
  x: { classes: "wrong", text: "✕", label: "wrong flag" },
};
for (let n = 0; n <= 8; n++) PLAIN[n] = { classes: `n${n}`, text: n ? String(n) : "", label: String(n) };

export const plain = (symbol) => PLAIN[symbol];

function heat(risk) {
  if (risk === 0) return "#9fd4f5";
  const at = HEAT.findIndex(([stop]) => risk <= stop);
  const [[low, ...from], [high, ...to]] = [HEAT[at - 1], HEAT[at]];
  const share = (risk - low) / (high - low);
  return `rgb(${from.map((value, i) => Math.round(value + (to[i] - value) * share))})`;
}

export function riskLook(risk) {
  const figure = Math.min(Math.max(Math.round(risk * 100), 1), 99);
  const text = { 0: "S", 1: "M" }[risk] ?? String(figure);
  const label = { 0: "certainly safe", 1: "certainly a mine" }[risk] ?? `${(risk * 100).toFixed(1)}% mine`;
  return { classes: "hidden risk", text, colour: heat(risk), label };
}

export function withOdds(look, square, odds) {
  if (odds?.risks[square] === undefined) return look;
  const risky = riskLook(odds.risks[square]);
  return square === odds.best ? marked(risky, { classes: "best", label: "best move" }) : risky;
}

export function marked(look, mark) {
  if (!mark) return look;
  const classes = `${look.classes} ${mark.classes}`;
  const text = look.label === "0" ? "0" : look.text; // tinted, it would pass for hidden
  return { ...look, classes, text, tag: mark.tag ?? look.tag, label: `${look.label}, ${mark.label}` };
}

const MARKS = {
  usedA: { classes: "used-a", tag: "A", label: "number A" },
  usedB: { classes: "used-b", tag: "B", label: "number B" },
  used: { classes: "used-a", label: "number used" },
  a: { classes: "set-a", tag: "a", label: "A's set" },
  b: { classes: "set-b", tag: "b", label: "B's set" },
  both: { classes: "set-ab", tag: "ab", label: "overlap" },
  reasoned: { classes: "set-a", tag: "•", label: "their unknowns" },
  reveal: { classes: "safe", label: "safe" },
  flag: { classes: "mine", label: "mine" },
  guess: { classes: "guess", label: "guess" },
};

// The marks of a firing by square, and those that its legend needs.
export function marksOf(firing) {
  const marks = new Map();
  const kinds = new Set();
  const add = (square, kind) => {
    marks.set(square, marks.has(square) ? marked(marks.get(square), MARKS[kind]) : MARKS[kind]);
    kinds.add(kind);
  };
  if (firing) {
    const few = firing.numbers.length <= 2;
    const [a, b] = [0, 1].map((index) => new Set(firing.sets[index]));
    firing.numbers.forEach((square, index) => add(square, few ? ["usedA", "usedB"][index] : "used"));
    for (const square of a) add(square, !few ? "reasoned" : b.has(square) ? "both" : "a");
    for (const square of b) if (!a.has(square)) add(square, "b");
    for (const move of firing.moves) add(move.square, move.certain ? move.action : "guess");
  }
  const legend = Object.keys(MARKS).filter((kind) => kinds.has(kind)).map((kind) => MARKS[kind]);
  return { marks, legend };
}

export const ODDS_LEGEND = [
  { ...riskLook(0), label: "safe" },
  { ...riskLook(0.2), label: "% chance of a mine" },
  { ...riskLook(1), label: "mine" },
  { classes: "best", label: "best move" },
];
