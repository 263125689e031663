import { plainEvent } from "../../src/formats/evtx/event.ts";
import { plannerOf } from "../../src/formats/sigma/matcher.ts";
import { loadRules } from "../../src/formats/sigma/rules.ts";

export const SECURITY = { product: "windows", service: "security" };

/** Rules from objects, one to a file. JSON is YAML. */
export const load = (rules: object[]) =>
  loadRules(rules.map((rule, i) => ({
    name: `${i}.yml`,
    text: JSON.stringify({ title: String(i), logsource: SECURITY, ...rule }),
  })));

/** For each rule, the indexes of the Security events that it matches. */
export async function matchesOf(rules: object[], events: Record<string, string>[], id = 1) {
  const { detections, unsupported } = await load(rules);
  if (unsupported.length > 0) throw new Error(JSON.stringify(unsupported));
  const type = { channel: "Security", provider: "Auditing", id };
  const plan = plannerOf(detections)(type);
  const found = rules.map((): number[] => []);
  events.forEach((data, index) =>
    plan?.(plainEvent(type, null, {}, data), (rule) => found[Number(rule.title)].push(index))
  );
  return found;
}
