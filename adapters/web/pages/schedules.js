// The Schedules page, and the form that schedules an answer.

/** @import { Me, Schedule, Shown } from "./types" */
import { partsOf } from "./answer.js";
import { call, stream } from "./api.js";
import { alertOf, button, fill, form, h, heading } from "./dom.js";

const examples = ["every weekday", "every Monday at 9", "on the first of the month", "when it is unusual", "when it drops more than 10%"];

/** @param {Schedule} schedule */
function statusOf({ when, time_zone, condition, next_run }) {
  const timing = condition ? `Alerts when it ${condition}. Checked ${when}` : `Runs ${when}`;
  // The time is written in the schedule's own zone.
  const next = next_run ? ` Next run: ${next_run.slice(0, 16).replace("T", " ")}.` : "";
  return `${timing}, time zone ${time_zone}.${next}`;
}

/**
 * Asks when to send an answer, below its buttons.
 * @param {string} answerID
 * @param {HTMLElement} below
 */
export function scheduleForm(answerID, below) {
  const list = `when-${answerID}`;
  const field = h("input", { class: "grow", required: true, list, placeholder: "every Monday at 9", "aria-label": "When?" });
  const failure = h("div");
  const submit = async () => {
    try {
      /** @type {Schedule} */
      const made = await call(`POST answers/${answerID}/schedule`, { when: field.value });
      const stop = async () => {
        await call(`DELETE schedules/${made.id}`);
        fill(below, h("p", { class: "small", role: "status" }, "Stopped."));
      };
      const link = h("a", { href: "./scheduled" }, "Schedules");
      const status = h("p", { class: "small", role: "status" }, statusOf(made), " Its answers appear under ", link, ".");
      fill(below, h("div", "row", status, button("quiet", "Stop", stop)));
    } catch (error) {
      fill(failure, alertOf(error));
    }
  };
  const options = h("datalist", { id: list }, ...examples.map((value) => h("option", { value })));
  fill(below, form("row", submit, field, options, h("button", {}, "Save")), failure);
  field.focus();
}

/**
 * @param {Schedule} schedule
 * @param {Me} me
 * @param {() => Promise<void>} refresh
 */
function card(schedule, me, refresh) {
  const { id, question, owner, channel, paused, holding, last_answer } = schedule;
  const isOwn = owner === `http:${me.name}`;
  const latest = h("div", "stack");
  const show = async () => {
    for await (const shown of /** @type {AsyncGenerator<Shown>} */ (stream(`GET answers/${last_answer}`))) {
      fill(latest, ...partsOf(shown));
    }
  };
  /** @param {string} route */
  const change = (route) => () => call(route).then(refresh);
  return h(
    "li",
    "card stack tight",
    h("h2", {}, question),
    h("p", {}, statusOf(schedule)),
    paused && h("p", "notice", `Paused, because ${paused}.`),
    h(
      "div",
      "row",
      holding && h("span", "badge warn", "Alert started"),
      isOwn && last_answer && button("", "Latest answer", show),
      paused && button("", "Resume", change(`POST schedules/${id}/resume`)),
      button("", "Stop", change(`DELETE schedules/${id}`)),
      h("span", "small end", isOwn ? id : `${id}, for ${owner}${channel ? ` in ${channel}` : ""}`),
    ),
    latest,
  );
}

/**
 * @param {HTMLElement} main
 * @param {Me} me
 */
export async function draw(main, me) {
  const refresh = async () => {
    /** @type {{schedules: Schedule[]}} */
    const { schedules } = await call("GET schedules");
    fill(
      main,
      heading("Schedules", me.admin ? "Everyone’s scheduled answers and alerts." : "Your scheduled answers and alerts."),
      schedules.length > 0
        ? h("ul", "items stack", ...schedules.map((schedule) => card(schedule, me, refresh)))
        : h("p", "faint", "There are none. Ask a question, and press Schedule under its answer."),
    );
  };
  await refresh();
}
