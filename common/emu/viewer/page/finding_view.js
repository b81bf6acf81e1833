// The finding, with the steps that show it.
/** @import { Evidence } from "steps/evidence.js" */
/** @import { Finding, Party } from "steps/records.js" */
/** @import { Run } from "steps/run.js" */
/** @import { Session } from "steps/session.js" */
import { optionsFor, sameWindowFrom } from "steps/coverage.js";
import { button, byId, fill, make } from "steps/dom.js";
import { placeOf } from "steps/evidence.js";
import { hasBit, WARP_SIZE } from "steps/records.js";
import { grouped } from "steps/words.js";

const LEAD_STEPS = 1000;

/**
 * @param {Run} run
 * @param {Finding} finding
 * @param {Party} party
 * @param {boolean} isItsMoment
 */
function optionsToReach(run, { launch, step }, party, isItsMoment) {
    const warp = Math.floor(party.thread / WARP_SIZE);
    const block = run.blocks.find(
        (one) => one.launch.number === launch && one.index === party.block,
    );
    if (isItsMoment && step >= 0 && hasBit(block?.warps ?? 0, warp))
        return sameWindowFrom(run, Math.max(step - LEAD_STEPS, 0));
    return optionsFor(run, { launch: [launch], block: [party.block], warp: [warp] });
}

/**
 * @param {Session} session
 * @param {Evidence} evidence
 */
function marksOf(session, { finding, marks, cell, remark, missing }) {
    const lines = marks.map(({ step, thread, text }, i) => {
        const go = button(
            `step ${grouped(step.index + 1)}`,
            () => session.go(step.index, thread, cell),
            "link",
        );
        return make("p", "", make("span", "badge", String(i + 1)), go, `, ${text}`);
    });
    if (remark)
        lines.push(make("p", "remark", make(finding.kind === "race" ? "b" : "span", "", remark)));
    if (missing) {
        const what = marks.length ? "The other access" : "Its moment";
        const options = make(
            "code",
            "",
            optionsToReach(session.run, finding, missing, !marks.length),
        );
        lines.push(
            make(
                "p",
                "remark",
                `${what} lies outside the recorded steps. To record there, use `,
                options,
                ".",
            ),
        );
    }
    return lines;
}

/** @param {Session} session */
function chooserFor(session) {
    const { run } = session;
    const options = run.data.findings.map((finding, i, all) => {
        const line = placeOf(run, finding)?.line;
        return new Option(
            `${i + 1} of ${all.length}: ${finding.kind}${line ? `, line ${line}` : ""}`,
        );
    });
    const chooser = make("select", "kind", ...options);
    chooser.ariaLabel = "Finding";
    chooser.addEventListener("change", () => session.openFinding(chooser.selectedIndex));
    return chooser;
}

/** @param {Session} session */
export function attachFinding(session) {
    const { findings } = session.run.data;
    const panel = byId("finding", HTMLElement);
    const chooser = findings.length > 1 ? chooserFor(session) : undefined;
    const [message, rest, right] = [make("span", ""), make("div", ""), make("div", "")];
    fill(panel, make("div", "halves", make("div", "", chooser, message, rest), right));
    /** @type {Evidence | undefined} */
    let shown;
    session.views.push(() => {
        const { evidence } = session;
        if (!evidence || evidence === shown) return;
        shown = evidence;
        const { finding } = evidence;
        panel.hidden = false;
        panel.className = finding.severity;
        if (chooser) chooser.selectedIndex = findings.indexOf(finding);
        const kind = `${finding.severity}${chooser ? "" : `: ${finding.kind}`}:`;
        fill(message, make("span", "kind", kind), finding.message);
        const detail = make(
            "details",
            "",
            make("summary", "", "What the tests saw"),
            make("pre", "", finding.detail),
        );
        fill(rest, make("p", "soft", finding.fix));
        fill(right, ...marksOf(session, evidence), finding.detail !== "" && detail);
    });
}
