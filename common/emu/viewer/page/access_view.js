// The step's reads and writes, with the sectors or the banks that each touches.
/** @import { Access, Memory, Refusal } from "steps/run.js" */
/** @import { Session } from "steps/session.js" */
import { isCostly } from "steps/controls.js";
import { button, byId, fill, make } from "steps/dom.js";
import { VERBS } from "steps/evidence.js";
import { bitsOf, hasBit, WARP_SIZE } from "steps/records.js";
import { cellAt, cellName, nameOf, shapeOf } from "steps/shapes.js";
import { counted, listed } from "steps/words.js";

// As in device/transactions.c, which does the counting.
const WORD_BYTES = 4;
const SECTOR_WORDS = 8;
const BANKS = 32;

/**
 * The distinct words that an access touches, rising, counted from `start` bytes before its array.
 * @param {Access} access
 * @param {number} start
 */
function wordsOf({ lanes, offsets, bytes }, start) {
    const words = new Set();
    for (const lane of bitsOf(lanes))
        for (let at = 0; at < bytes; at += WORD_BYTES)
            words.add(Math.floor((start + offsets[lane] + at) / WORD_BYTES));
    return /** @type {number[]} */ ([...words]).sort((a, b) => a - b);
}

/** @param {Access} access */
function sectorsOf(access) {
    const words = wordsOf(access, Number(access.array.address % BigInt(SECTOR_WORDS * WORD_BYTES)));
    const sectors = [...new Set(words.map((word) => Math.floor(word / SECTOR_WORDS)))];
    const boxes = sectors.flatMap((sector, i) => {
        const parts = Array.from({ length: SECTOR_WORDS }, (_, word) =>
            make("i", words.includes(sector * SECTOR_WORDS + word) ? "used" : ""),
        );
        const box = make("span", "sector", ...parts);
        box.title = `sector ${sector}: 32 bytes, of which the filled words are used`;
        return i && sectors[i - 1] !== sector - 1 ? ["…", box] : [box];
    });
    return make("div", "sectors", ...boxes);
}

/** @param {Access} access */
function banksOf(access) {
    const loads = Array.from({ length: BANKS }, () => 0);
    for (const word of wordsOf(access, access.array.start)) loads[word % BANKS]++;
    const most = Math.max(...loads);
    const boxes = loads.map((load) => {
        const isConflict = isCostly(access) && load === most;
        return make("b", isConflict ? "conflict" : load ? "used" : "", load ? String(load) : "");
    });
    const numbers = loads.map((_, bank) => make("span", "", String(bank)));
    return make(
        "div",
        "banks",
        make("span", "", "words"),
        ...boxes,
        make("span", "", "bank"),
        ...numbers,
    );
}

/** @param {Access} access */
function costOf(access) {
    const { array, cost, leastCost, kind } = access;
    if (array.space === "constant" || kind === "atomic") return "";
    const isShared = array.space === "shared";
    const paid = isShared ? counted(cost, "pass", "passes") : counted(cost, "sector");
    if (!isCostly(access)) return `${paid}, ${isShared ? "no bank conflict" : "coalesced"}`;
    return `${isShared ? "bank conflict: " : ""}${paid}, where ${leastCost} would do`;
}

/**
 * The first and the last of some cells, as links.
 * @param {Session} session
 * @param {Memory} array
 * @param {number[]} offsets
 */
function cellLinks(session, array, offsets) {
    const indexes = [...new Set(offsets.map((offset) => cellAt(array, offset)))];
    const [first, last] = [indexes[0], indexes[indexes.length - 1]].map((index) => {
        const name = cellName(array, index);
        const isInside = index >= 0 && index < shapeOf(array).count;
        return isInside ? button(name, () => session.chooseCell({ array, index }), "link") : name;
    });
    return indexes.length > 1 ? [first, indexes.length > 2 ? " … " : " and ", last] : [first];
}

/**
 * @param {Session} session
 * @param {Access} access
 */
function accessPart(session, access) {
    const { array, kind, warp, offsets } = access;
    const lanes = bitsOf(access.lanes);
    const lane = session.thread - warp * WARP_SIZE;
    const isOwn =
        warp === session.warp &&
        hasBit(access.lanes, lane) &&
        lanes.some((one) => offsets[one] !== offsets[lane]);
    const sentence = make(
        "p",
        "",
        make("b", "", `${VERBS[kind]} `),
        ...cellLinks(
            session,
            array,
            lanes.map((one) => offsets[one]),
        ),
        " ",
        make("span", isCostly(access) ? "costly" : "soft", costOf(access)),
        isOwn &&
            make(
                "span",
                "soft",
                ` · thread ${session.thread}: `,
                ...cellLinks(session, array, [offsets[lane]]),
            ),
    );
    const picture =
        array.space === "shared"
            ? banksOf(access)
            : array.space !== "constant" && sectorsOf(access);
    return make("div", kind === "read" ? "access read" : "access write", sentence, picture);
}

/**
 * @param {Session} session
 * @param {Refusal[]} refusals Of one array, and all reads or all writes.
 */
function refusalPart(session, refusals) {
    const [{ array, writes }] = refusals;
    const first = (session.step?.warp ?? 0) * WARP_SIZE;
    const threads = listed("thread", [...new Set(refusals.map(({ lane }) => first + lane))]);
    const target = array
        ? cellLinks(
              session,
              array,
              refusals.map(({ offset }) => offset),
          )
        : ["memory outside every array"];
    const isOutside = array && refusals.some(({ offset }) => offset < 0 || offset >= array.bytes);
    const size = isOutside ? ` ${nameOf(array)} has ${counted(shapeOf(array).count, "cell")}.` : "";
    const effect = writes ? "Nothing is stored." : "The emulator gives 0.";
    return make(
        "p",
        "access refused",
        `Refused: ${threads} may not ${writes ? "write" : "read"} `,
        ...target,
        `.${size} ${effect}`,
    );
}

/** @param {Session} session */
export function attachAccesses(session) {
    const panel = byId("accesses", HTMLElement);
    session.views.push(() => {
        const { accesses = [], refusals = [] } = session.step ?? {};
        /** @type {(a: Refusal, b: Refusal) => boolean} */
        const alike = (a, b) => a.array === b.array && a.writes === b.writes;
        const kinds = refusals.filter((one) => refusals.find((other) => alike(one, other)) === one);
        const parts = [
            ...kinds.map((one) =>
                refusalPart(
                    session,
                    refusals.filter((other) => alike(one, other)),
                ),
            ),
            ...accesses.map((access) => accessPart(session, access)),
        ];
        const hadFocus = panel.contains(document.activeElement);
        fill(
            panel,
            ...parts,
            !parts.length && make("p", "empty", "None in shared or global memory."),
        );
        if (hadFocus) panel.focus({ preventScroll: true });
    });
}
