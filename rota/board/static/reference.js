// The API's reference, drawn from its OpenAPI document.

import { base, get } from "./api.js";
import { h, section } from "./dom.js";

const PREFIX = "/api/projects/{project}";

export function referencePage() {
  const element = h("div.narrow");
  async function update() {
    if (element.children.length) return;
    const { paths, components } = await get("/openapi.json");
    const operations = Object.entries(paths).flatMap(([path, methods]) =>
      Object.entries(methods).map(([method, operation]) => ({ path, method, ...operation })));
    const refusals = Object.entries(operations[0].responses).filter(([status]) => status >= 400);
    element.append(
      h("div.toolbar", h("h1", "HTTP API")),
      h("p", `Paths are below \`${base}\`. The OpenAPI document is at \`/openapi.json\`.`),
      h("p", "The token is the end of the link that `rota board` prints, after `token=`. `ROTA_BOARD_TOKEN` sets one of your own."),
      h("p", "A change that is sent twice with one `Idempotency-Key` header is made once."),
      h("pre.card.transcript", { tabindex: 0 }, `curl -H "Authorization: Bearer $TOKEN" ${location.origin}${base}/status`),
      ...[...Map.groupBy(operations, (operation) => operation.tags[0])].map(([tag, group]) =>
        section(tag, h("div.card.rows", group.map((operation) => drawOperation(operation, components.schemas))))),
      section("Refusals", h("dl.card.padded", refusals.map(([status, { description }]) => [h("dt", status), h("dd", description)]))));
  }
  return { element, update };
}

function drawOperation({ path, method, description, parameters = [], requestBody, responses }, schemas) {
  const [status, answer] = Object.entries(responses)[0];
  const shape = ({ content = {} }) =>
    Object.entries(content).map(([media, { schema }]) => (media.endsWith("json") ? typeOf(schema, schemas) : media)).join(" or ");
  const options = parameters.filter((parameter) => parameter.in !== "path").map(
    (p) => `${p.name}: ${typeOf(p.schema, schemas)}${remark({ ...p.schema, description: p.description })}`);
  const block = (title, text) => text && [h("h3", title), h("pre.reason", { tabindex: 0 }, text)];
  return h("details.operation",
    h("summary", h(`span.pill.${method === "get" ? "busy" : "warn"}`, method.toUpperCase()), " ", h("code", path.replace(PREFIX, ""))),
    h("div.stack", h("p", description), block("Parameters", options.join("\n")),
      block("Body", requestBody && shape(requestBody)), block(`Answer ${status}`, shape(answer) || "no body")));
}

function remark(schema) {
  const { description, default: usual, minimum, maximum, maxLength } = { ...schema.anyOf?.[0], ...schema };
  const bounds = Object.entries({ default: JSON.stringify(usual), "at least": minimum, "at most": maximum, "longest": maxLength });
  const parts = [description?.replace(/\.$/, ""), ...bounds.filter(([, value]) => value !== undefined).map((pair) => pair.join(" "))];
  return parts.some(Boolean) ? `  // ${parts.filter(Boolean).join("; ")}` : "";
}

function typeOf(schema = {}, schemas, indent = "") {
  const of = (inner, deeper = indent) => typeOf(inner, schemas, deeper);
  if (schema.$ref) return of(schemas[schema.$ref.split("/").pop()]);
  if (schema.anyOf) return schema.anyOf.map((one) => of(one)).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  if (schema.items) return `[${of(schema.items)}]`;
  if (!schema.properties) return schema.format ?? schema.type ?? "any";
  const fields = Object.entries(schema.properties).map(([name, inner]) =>
    `${indent}  ${name}${schema.required?.includes(name) ? "" : "?"}: ${of(inner, `${indent}  `)}${remark(inner)}\n`);
  return `{\n${fields.join("")}${indent}}`;
}
