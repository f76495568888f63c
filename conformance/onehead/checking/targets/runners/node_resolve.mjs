// Node's hook for the imports of a TypeScript file. Before 22.15 it has to be a module of its own.
import { realpathSync } from "node:fs";
import { fileURLToPath, pathToFileURL } from "node:url";
import { fileBehind, isTypeScript } from "./node_tsconfig.mjs";

export function resolve(specifier, context, next) {
  const isImport = isTypeScript(context.parentURL ?? "") && [...context.conditions].includes("import");
  const file = isImport && fileBehind(specifier, fileURLToPath(context.parentURL));
  if (!file) return next(specifier, context);
  const url = pathToFileURL(realpathSync(file)).href;
  return file.endsWith(".json") ? { url, format: "json", importAttributes: { type: "json" }, shortCircuit: true } : next(url, context);
}
