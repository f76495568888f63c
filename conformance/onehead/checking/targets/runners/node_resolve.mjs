// Node's hook for the imports of a TypeScript project. Before 22.15 it has to be a module of its own.
import { fileURLToPath, pathToFileURL } from "node:url";
import { fileBehind } from "./node_tsconfig.mjs";

export function resolve(specifier, context, next) {
  const isImport = context.parentURL?.startsWith("file:") && [...context.conditions].includes("import");
  const file = isImport && fileBehind(specifier, fileURLToPath(context.parentURL), "import");
  if (!file) return next(specifier, context);
  const url = pathToFileURL(file).href;
  return file.endsWith(".json") ? { url, format: "json", importAttributes: { type: "json" }, shortCircuit: true } : next(url, context);
}
