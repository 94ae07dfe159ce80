// All that a part's script needs of the page. parts.py is the server's side of this.
//
// Events: "state", "point" (a square, or null), "opened" ({ blob, name, isDraft, backdrop }),
// "odds" (or null) and "draft" ({ rows, cols, symbols }, or null when the editor closes).

import { $, element } from "./dom.js";
import * as editor from "./editor.js";
import * as game from "./game.js";

export { get } from "./api.js";
export { light, place } from "./board.js";
export { analyse } from "./editor.js";
export { on } from "./dom.js";
export { act, setOdds, state, travel } from "./game.js";
export { add as addPanel, open as openPanel } from "./panels.js";
export { proofMarks } from "./stage.js";
export { show } from "./stage.js"; // a scene, until the next state or another panel

export const edit = () => editor.begin("position");

// `make(state)` gives a label and what the button does, or null.
export const addButton = (make) => game.buttonMakers.push(make);

// A pane beside the board, or null for none.
export function beside(node) {
  $("beside").replaceChildren(...(node ? [node] : []));
}
