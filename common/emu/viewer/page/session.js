// What the reader has chosen: a step, a thread, a cell and a finding. Views read it and call it.
/** @import { Cell, Evidence } from "steps/evidence.js" */
/** @import { Run, Step } from "steps/run.js" */
import { evidenceOf } from "steps/evidence.js";
import { bitsOf, hasBit, WARP_SIZE } from "steps/records.js";
import { volume } from "steps/words.js";

export class Session {
    index = 0;
    thread = 0;
    /** Whether the thread moves to whichever warp runs. */
    follows = true;
    /** @type {Cell | undefined} */ cell;
    /** Whether the cell, and not the step's accesses, is what the arrays should keep in sight. */
    seeksCell = false;
    /** @type {Evidence | undefined} */ evidence;
    /** Said in place of the step's description, until the next move. */
    notice = "";
    /** @type {(() => void)[]} */ views = [];

    /** @param {Run} run */
    constructor(run) {
        this.run = run;
    }

    /** @returns {Step | undefined} Undefined if nothing ran. */
    get step() {
        return this.run.steps[this.index];
    }

    get warp() {
        return Math.floor(this.thread / WARP_SIZE);
    }

    show() {
        for (const view of this.views) view();
        this.notice = "";
    }

    /** @param {string} notice */
    say(notice) {
        this.notice = notice;
        this.show();
    }

    /**
     * @param {number} index
     * @param {number} [thread]
     * @param {Cell} [cell] To keep in sight.
     */
    go(index, thread, cell) {
        this.index = Math.max(Math.min(index, this.run.steps.length - 1), 0);
        this.cell = cell ?? this.cell;
        this.seeksCell = cell !== undefined;
        const step = this.step;
        if (thread !== undefined) {
            this.thread = thread;
        } else if (step?.kind === "line" && this.follows) {
            const lane = this.thread % WARP_SIZE;
            this.thread =
                step.warp * WARP_SIZE + (hasBit(step.lanes, lane) ? lane : bitsOf(step.lanes)[0]);
        }
        if (step?.block) this.thread = Math.min(this.thread, volume(step.block.launch.block) - 1);
        this.show();
    }

    /** @param {number} thread */
    chooseThread(thread) {
        this.follows &&= Math.floor(thread / WARP_SIZE) === this.step?.warp;
        this.go(this.index, thread);
    }

    /** @param {Cell | undefined} cell */
    chooseCell(cell) {
        this.cell = cell;
        this.seeksCell = cell !== undefined;
        this.show();
    }

    /** @param {number} number */
    openFinding(number) {
        const finding = this.run.data.findings[number];
        this.evidence = finding && evidenceOf(this.run, finding);
        const { moment, thread, cell } = this.evidence ?? {};
        this.cell = cell;
        this.go(moment?.index ?? this.index, moment && thread, cell);
    }

    /**
     * The nearest step in that direction for which `wanted` holds.
     * @param {1 | -1} direction
     * @param {(step: Step) => boolean} wanted
     */
    find(direction, wanted) {
        const { steps } = this.run;
        for (let i = this.index + direction; steps[i]; i += direction)
            if (wanted(steps[i])) return steps[i];
        return undefined;
    }
}
