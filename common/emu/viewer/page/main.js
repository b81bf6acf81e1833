// The stepping view. run.js reads the recording, session.js holds what the reader has chosen, and
// each *_view.js draws one panel afresh from those two whenever that changes.
import { attachAccesses } from "steps/access_view.js";
import { attachArrays } from "steps/array_view.js";
import { attachControls } from "steps/controls.js";
import { showCoverage } from "steps/coverage.js";
import { byId } from "steps/dom.js";
import { attachFinding } from "steps/finding_view.js";
import { Run } from "steps/run.js";
import { Session } from "steps/session.js";
import { attachSource } from "steps/source_view.js";
import { attachThreads, scrollWarps } from "steps/thread_view.js";

function start() {
    const run = new Run(JSON.parse(byId("data", HTMLScriptElement).text));
    const session = new Session(run);
    showCoverage(run);
    for (const attach of [
        attachFinding,
        attachControls,
        attachThreads,
        attachAccesses,
        attachArrays,
        attachSource,
    ])
        attach(session);
    session.views.push(scrollWarps);
    const help = byId("help", HTMLDialogElement);
    byId("help-button", HTMLElement).addEventListener("click", () => help.showModal());
    byId("help-close", HTMLElement).addEventListener("click", () => help.close());
    session.openFinding(0);
}

try {
    start();
} catch (error) {
    byId("status", HTMLElement).textContent = `This recording cannot be shown: ${error}`;
    throw error;
}
