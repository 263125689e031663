// A tool's flags, derived from the JSON Schema of its arguments.
import { type Command, InvalidArgumentError, Option } from "commander";

interface Property {
  type?: string;
  description?: string;
  enum?: unknown[];
  items?: Property;
}

export interface ArgumentSchema {
  properties?: Record<string, Property>;
  required?: string[];
}

/** Adds a flag for each argument, and returns a function that gives their values after parsing. */
export function addSchemaFlags(
  command: Command,
  { properties = {}, required = [] }: ArgumentSchema,
): () => Record<string, unknown> {
  const options = Object.entries(properties).map(([name, property]) => {
    const option = optionFor(name, property).makeOptionMandatory(required.includes(name));
    command.addOption(option);
    return { name, option };
  });
  return () =>
    Object.fromEntries(
      options.map(({ name, option }) => [name, command.getOptionValue(option.attributeName())])
        .filter(([, value]) => value !== undefined),
    );
}

function optionFor(name: string, { items, ...property }: Property): Option {
  const flag = `--${name.replaceAll("_", "-")}`;
  const { type = "value", enum: choices } = items ?? property;
  const shown = choices?.join("|") ?? (type === "object" ? "json" : type);
  const help = `${property.description ?? ""}${items ? " May be repeated." : ""}`.trim();
  const option = new Option(
    type === "boolean" ? `${flag} [true|false]` : `${flag} <${shown}>`,
    help,
  );
  return option.argParser<unknown>((text, earlier = []) =>
    items ? [...earlier as unknown[], ...valuesOf(text, type)] : valueOf(text, type)
  );
}

/** Numbers may be listed with commas. Text may not, since a name can hold one. */
function valuesOf(text: string, type: string): unknown[] {
  const parts = type === "integer" || type === "number" ? text.split(",") : [text];
  return parts.map((part) => valueOf(part, type));
}

function valueOf(text: string, type: string): unknown {
  if (type === "string") return text;
  try {
    return JSON.parse(text);
  } catch {
    if (type === "value") return text;
    throw new InvalidArgumentError(`It must be of type ${type}.`);
  }
}
