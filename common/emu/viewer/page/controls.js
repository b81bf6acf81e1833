// The buttons, the keys and the slider.
/** @import { Step } from "steps/run.js" */
/** @import { Session } from "steps/session.js" */
import { button, byId, fill, make } from "steps/dom.js";
import { grouped } from "steps/words.js";

/**
 * @typedef {object} Move
 * @property {string} name
 * @property {string} key Goes forward, and with Shift back.
 * @property {string} help
 * @property {(step: Step, session: Session) => boolean} stopsAt
 */

/**
 * Launches in different streams take turns, so a launch begins at its first step of all.
 * @param {Session} session
 * @returns {Set<Step>}
 */
function launchBeginnings({ run }) {
    const firsts = new Map(run.steps.toReversed().map((step) => [step.block?.launch, step]));
    firsts.delete(undefined);
    return new Set(firsts.values());
}

/** @type {(beginnings: Set<Step>) => Move[]} */
const movesWith = (beginnings) => [
    { name: "line", key: "n", help: "the next line that any warp runs", stopsAt: () => true },
    {
        name: "this warp",
        key: "w",
        help: "the next line that the chosen thread's warp runs",
        stopsAt: (step, session) =>
            step.block === session.step?.block && step.warp === session.warp,
    },
    {
        name: "barrier",
        key: "b",
        help: "the next barrier that opens",
        stopsAt: (step) => step.kind === "barrier",
    },
    {
        name: "launch",
        key: "l",
        help: "the start of the next launch",
        stopsAt: (step) => beginnings.has(step),
    },
    {
        name: "costly access",
        key: "c",
        help: "the next bank conflict, or access with more sectors than it needs",
        stopsAt: (step) => step.accesses.some(isCostly),
    },
];

/** @type {(access: import("steps/run.js").Access) => boolean} */
export const isCostly = ({ kind, array, cost, leastCost }) =>
    kind !== "atomic" && array.space !== "constant" && cost > leastCost;

/**
 * @param {Session} session
 * @param {Move} move
 * @param {1 | -1} direction
 */
function take(session, move, direction) {
    const step = session.find(direction, (one) => move.stopsAt(one, session));
    const what = move.name === "this warp" ? "line of this warp" : move.name;
    if (step) session.go(step.index);
    else session.say(`There is no ${direction > 0 ? "later" : "earlier"} ${what}.`);
}

/**
 * @param {Session} session
 * @param {Move} move
 */
function buttonsFor(session, move) {
    const [back, forward] = /** @type {const} */ ([-1, 1]).map((direction) => {
        const element = button(direction > 0 ? "▶" : "◀", () => take(session, move, direction));
        element.ariaLabel = `${direction > 0 ? "Forward" : "Back"} by ${move.name}`;
        element.title = `${element.ariaLabel} (${direction > 0 ? "" : "Shift+"}${move.key.toUpperCase()})`;
        session.views.push(() => {
            element.ariaDisabled = String(
                !session.find(direction, (one) => move.stopsAt(one, session)),
            );
        });
        return element;
    });
    return make("div", "move", back, make("span", "", move.name), forward);
}

/**
 * @param {Session} session
 * @param {Set<Step>} beginnings
 */
function drawTicks({ run, evidence }, beginnings) {
    const canvas = byId("ticks", HTMLCanvasElement);
    const [width, thumb] = [canvas.clientWidth, 8];
    canvas.width = width;
    const pen = canvas.getContext("2d");
    if (!pen) return;
    /** @type {(step: Step) => number} */
    const x = (step) =>
        Math.round(thumb + ((width - 2 * thumb) * step.index) / Math.max(run.steps.length - 1, 1));
    pen.fillStyle = "#57606a";
    for (const step of run.steps) {
        if (beginnings.has(step)) pen.fillRect(x(step) - 1, 1, 2, 13);
        else if (step.kind === "barrier") pen.fillRect(x(step), 9, 1, 5);
    }
    pen.fillStyle = "#b3132b";
    for (const step of [evidence?.moment, ...(evidence?.marks ?? []).map((mark) => mark.step)])
        if (step) pen.fill(new Path2D(`M${x(step)} 13 l-5 -10 h10 z`));
}

/**
 * @param {Session} session
 * @param {Move[]} moves
 * @param {KeyboardEvent} event
 */
function actionFor(session, moves, { key, shiftKey }) {
    const move = moves.find((one) => one.key === key.toLowerCase());
    const { findings } = session.run.data;
    const open = session.evidence ? findings.indexOf(session.evidence.finding) : -1;
    const isThere = !session.evidence?.moment || session.evidence.moment === session.step;
    /** @type {Partial<Record<string, () => void>>} */
    const others = {
        ArrowRight: () => take(session, moves[shiftKey ? 1 : 0], 1),
        ArrowLeft: () => take(session, moves[shiftKey ? 1 : 0], -1),
        Home: () => session.go(0),
        End: () => session.go(session.run.steps.length),
        f: () => session.openFinding((open + Number(isThere)) % findings.length),
        "]": () => session.chooseThread(session.thread + 1),
        "[": () => session.chooseThread(Math.max(session.thread - 1, 0)),
        Escape: () => session.chooseCell(undefined),
        "?": () => byId("help", HTMLDialogElement).showModal(),
    };
    return move ? () => take(session, move, shiftKey ? -1 : 1) : others[key];
}

/** @param {Move[]} moves */
function listKeys(moves) {
    const rows = [
        ["→ ←", "one step forward or back; with Shift, of this warp"],
        ...moves.map((move) => [
            move.key.toUpperCase(),
            `${move.help}; with Shift, the one before`,
        ]),
        ["Home End", "the first or the last step"],
        ["F", "back to the finding, and then on to the next"],
        ["] [", "the next or the previous thread"],
        ["Esc", "close a cell's history"],
    ];
    const cells = rows.map(([key, help]) =>
        make("tr", "", make("td", "", make("code", "", key)), make("td", "", help)),
    );
    fill(byId("keys", HTMLTableElement), ...cells);
}

/**
 * @param {Session} session
 * @param {Move[]} moves
 */
function listenToKeys(session, moves) {
    document.addEventListener("keydown", (event) => {
        const { target } = event;
        const isTyping = target instanceof HTMLInputElement && target.type === "number";
        const isOthers =
            isTyping || target instanceof HTMLSelectElement || byId("help", HTMLDialogElement).open;
        if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey || isOthers)
            return;
        const action = actionFor(session, moves, event);
        if (action === undefined) return;
        event.preventDefault();
        action();
    });
}

/** @param {Session} session */
export function attachControls(session) {
    const beginnings = launchBeginnings(session);
    const moves = movesWith(beginnings);
    fill(byId("moves", HTMLElement), ...moves.map((move) => buttonsFor(session, move)));
    listKeys(moves);
    listenToKeys(session, moves);

    const slider = byId("slider", HTMLInputElement);
    const count = session.run.steps.length;
    slider.max = String(Math.max(count - 1, 0));
    slider.addEventListener("input", () => session.go(slider.valueAsNumber));
    window.addEventListener("resize", () => {
        drawTicks(session, beginnings);
        session.show();
    });
    /** @type {unknown} */
    let drawnFor = null;
    session.views.push(() => {
        const position = count
            ? `step ${grouped(session.index + 1)} of ${grouped(count)}`
            : "no steps";
        slider.value = String(session.index);
        slider.ariaValueText = byId("position", HTMLElement).textContent = position;
        if (drawnFor !== session.evidence) drawTicks(session, beginnings);
        drawnFor = session.evidence;
    });
}
