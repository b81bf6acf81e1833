// Where a block's warps stand at a step.
/** @import { Block, Place, Step } from "steps/run.js" */
import { hasBit, WARP_SIZE } from "steps/records.js";
import { lastUpTo } from "steps/run.js";
import { volume } from "steps/words.js";

/**
 * @typedef {"active" | "ready" | "blocked" | "finished"} Status
 * @typedef {{lanes: number, status: Status, place: Place | undefined, doing: string}} Group
 */

// By EmuSplitState.
const AT_BARRIER = 4;
const WAITS = [
    "",
    "",
    "spins until memory changes",
    "waits for other lanes",
    "waits at the barrier",
];

/**
 * The lanes of a warp, by what they do. Those that ran in this very step come first.
 * @param {Block} block
 * @param {number} warp
 * @param {Step} now
 * @returns {Group[]}
 */
export function groupsOf(block, warp, now) {
    const last = block.steps[warp][lastUpTo(block.steps[warp], now.index)];
    const barrier = block.barriers.findLast((b) => b.index < now.index && hasBit(b.lanes, warp));
    const hasPassed = barrier && barrier.index > (last?.index ?? -1);
    const ran = last === now ? now.lanes : 0;
    const size = Math.min(volume(block.launch.block) - warp * WARP_SIZE, WARP_SIZE);
    let finished = -1 >>> (WARP_SIZE - size);
    /** @type {Group[]} */
    const groups = [{ lanes: ran, status: "active", place: now.place, doing: "ran" }];
    for (const { lanes, place, state } of last?.after ?? block.start[warp]) {
        const isLetGo = hasPassed && state === AT_BARRIER;
        const waits = isLetGo ? "" : WAITS[state];
        const doing = isLetGo
            ? "has passed the barrier at"
            : waits
              ? `${waits} at`
              : "will next run";
        groups.push({ lanes: lanes & ~ran, status: waits ? "blocked" : "ready", place, doing });
        finished &= ~lanes;
    }
    groups.push({
        lanes: finished & ~ran,
        status: "finished",
        place: undefined,
        doing: "has finished",
    });
    return groups.filter((group) => group.lanes);
}

/**
 * What the lanes that ran do after their step, if they do not simply go on.
 * @param {Step} step
 */
export function aftermath(step) {
    const own = step.after.filter((split) => split.lanes & step.lanes);
    if (!own.length) return "and finished";
    const waits = own.map((split) => WAITS[split.state]).find(Boolean);
    if (waits) return `and now ${waits}`;
    const lines = [...new Set(own.map((split) => split.place?.line))];
    return lines.length > 1 ? `and its lanes part, for lines ${lines.join(" and ")}` : "";
}
