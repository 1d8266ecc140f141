/** @import { Body, Operation, Schema, Specification } from "./types" */
import { fill, h, heading, table } from "./dom.js";

/** @param {string} reference */
const nameIn = (reference) => reference.slice(reference.lastIndexOf("/") + 1);

/**
 * Sets what stands between backticks as code.
 * @param {string} text
 */
const prose = (text = "") => h("p", "prose", ...text.split("`").map((piece, i) => (i % 2 ? h("code", {}, piece) : piece)));

/**
 * @param {Schema} schema
 * @returns {(Node | string)[]}
 */
function typeOf({ $ref, items, anyOf, enum: values, type = "any" }) {
  if ($ref) {
    return [h("a", { href: `#${nameIn($ref)}` }, nameIn($ref))];
  }
  if (anyOf) {
    return anyOf.flatMap((option) => [" or ", ...typeOf(option)]).slice(1);
  }
  return items ? ["list of ", ...typeOf(items)] : [values?.join(", ") ?? [type].flat().join(" or ")];
}

/**
 * @param {string} label
 * @param {Schema} schema
 */
function fields(label, { properties = {}, required = [] }) {
  const rows = Object.entries(properties).map(([name, field]) => [
    h("code", {}, required.includes(name) ? name : `${name}?`),
    h("span", {}, ...typeOf(field)),
    prose(field.description),
  ]);
  return rows.length > 0 && table(label, ["Field", "Type", "Meaning"], rows);
}

/**
 * @param {Specification} api
 * @param {string} method
 * @param {string} path
 * @param {Operation} operation
 */
function describe({ components }, method, path, { summary, description, security, parameters = [], requestBody, responses }) {
  /**
   * @param {Body | undefined} body
   * @param {Record<string, Body>} shared
   */
  const resolve = (body, shared) => (body?.$ref ? shared[nameIn(body.$ref)] : body);
  const input = resolve(requestBody, components.requestBodies)?.content?.["application/json"];
  const command = [
    `curl${method === "GET" || input ? "" : ` -X ${method}`} ${new URL(`.${path}`, location.href).href.replace(/%7B(\w+)%7D/g, (_, name) => name.toUpperCase())}`,
    security?.length !== 0 && '-H "Authorization: Bearer $TOKEN"',
    input && `--json '${JSON.stringify(input.example)}'`,
  ];
  const replies = Object.entries(responses).map(([status, given]) => {
    const reply = resolve(given, components.responses);
    const types = Object.entries(reply?.content ?? {}).map(([media, { schema = {} }]) =>
      h("p", {}, ...typeOf(schema), media !== "application/json" && h("span", "small", ` as ${media}`)),
    );
    return [status === "default" ? "other" : status, h("div", {}, ...types), prose(reply?.description)];
  });
  const given = parameters.map((p) => [h("code", {}, p.name), h("span", {}, ...typeOf(p.schema)), prose(p.description)]);
  return h(
    "details",
    "card operation",
    h(
      "summary",
      {},
      h("span", `badge ${{ GET: "accent", POST: "good" }[method] ?? "bad"}`, method),
      h("code", {}, path),
      h("span", "faint", summary),
    ),
    h(
      "div",
      "stack",
      description && prose(description),
      h("pre", {}, command.filter(Boolean).join(" \\\n  ")),
      given.length > 0 && table("Parameters", ["Parameter", "Type", "Meaning"], given),
      input?.schema && fields("Body", input.schema),
      table("Replies", ["Status", "Body", "Meaning"], replies),
    ),
  );
}

/** @param {HTMLElement} main */
export async function draw(main) {
  /** @type {Specification} */
  const api = await (await fetch("openapi.json")).json();
  const operations = Object.entries(api.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => ({ path, method, operation })),
  );
  const sections = api.tags.map(({ name }) => {
    const tagged = operations.filter(({ operation }) => operation.tags.includes(name));
    return h(
      "section",
      "stack tight",
      h("h2", {}, name),
      ...tagged.map(({ path, method, operation }) => describe(api, method.toUpperCase(), path, operation)),
    );
  });
  const schemas = Object.entries(api.components.schemas).map(([name, schema]) =>
    h(
      "section",
      { class: "stack tight", id: name },
      h("h3", {}, name),
      schema.description && prose(schema.description),
      fields(name, schema),
    ),
  );
  fill(
    main,
    heading(api.info.title, "Everything that these pages do, a program can do too."),
    prose(api.info.description),
    h("p", {}, h("a", { href: "openapi.json" }, "openapi.json"), " has the same for machines."),
    ...sections,
    h("h2", {}, "Objects"),
    ...schemas,
  );
}
