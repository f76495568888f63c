// Imports a file: TypeScript through the user's own jiti or tsx, or else by Node's own means.
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import nodeModule from "node:module";
import { delimiter, dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Unfit } from "./node_calls.mjs";

const INSTALL = "Run `npm install --save-dev jiti` in your project";
const isTypeScript = (name) => /\.[cm]?ts$/.test(name);
const importFile = (path) => import(pathToFileURL(path).href);

export async function loadModule(file) {
  if (!isTypeScript(file)) return importFile(file);
  const tsx = findPackage("tsx", file);
  const jiti = findPackage("jiti", file);
  if (jiti) {
    try {
      return await throughJiti(jiti, file);
    } catch (error) {
      // tsx also follows the paths in tsconfig.json.
      if (!tsx || error?.code !== "MODULE_NOT_FOUND") throw error;
    }
  }
  if (tsx) await importFile(tsx);
  else if (nodeModule.registerHooks && nodeModule.stripTypeScriptTypes) stripTypesOnImport();
  else {
    throw new Unfit(
      `Node ${process.version} cannot load TypeScript by itself. ${INSTALL}, or use Node 22.15 or later.`,
    );
  }
  return importFile(file);
}

/** Beside the file, in the current folder, or wherever a command of that name is installed. */
function findPackage(name, file) {
  const commands = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name));
  const installed = commands.filter(existsSync).map((command) => dirname(realpathSync(command)));
  try {
    const paths = [dirname(file), process.cwd(), ...installed];
    return nodeModule.createRequire(file).resolve(name, { paths });
  } catch {
    return undefined;
  }
}

function throughJiti(entry, file) {
  const jiti = nodeModule.createRequire(file)(entry);
  // Its cache would otherwise be written into the user's node_modules.
  const cache = process.env.ONEHEAD_CACHE;
  if (!jiti.createJiti) return jiti(file, { cache })(file);
  return jiti.createJiti(file, { fsCache: cache, interopDefault: false }).import(file);
}

/** Node's built-in stripping refuses imports without an extension, and files in node_modules. */
function stripTypesOnImport() {
  const isFile = (url) => statSync(url, { throwIfNoEntry: false })?.isFile();
  nodeModule.registerHooks({
    resolve(specifier, context, next) {
      if (specifier.startsWith(".") && isTypeScript(context.parentURL ?? "")) {
        const endings = ["", ".ts", ".js", "/index.ts", "/index.js"];
        const guesses = [...endings.map((ending) => specifier + ending), specifier.replace(/js$/, "ts")];
        specifier = guesses.find((guess) => isFile(new URL(guess, context.parentURL))) ?? specifier;
      }
      return next(specifier, context);
    },
    load(url, context, next) {
      if (!isTypeScript(url)) return next(url, context);
      const text = readFileSync(fileURLToPath(url), "utf8");
      const format = url.endsWith(".cts") ? "commonjs" : "module";
      return { format, source: withoutTypes(text), shortCircuit: true };
    },
  });
}

function withoutTypes(text) {
  try {
    return nodeModule.stripTypeScriptTypes(text);
  } catch (error) {
    if (error?.code !== "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX") throw error;
    try {
      return nodeModule.stripTypeScriptTypes(text, { mode: "transform" });
    } catch {
      // Not every Node can compile an enum or a parameter property.
      throw new Unfit(`${error.message}. ${INSTALL}.`);
    }
  }
}
