// Imports a file: TypeScript through the user's own jiti or tsx, or else by Node's own means.
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import nodeModule from "node:module";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { Unfit, stackOf } from "./node_calls.mjs";
import { resolve as byTsconfig } from "./node_resolve.mjs";
import { configsOf, fileBehind, isTypeScript } from "./node_tsconfig.mjs";

const INSTALL = "Run `npm install --save-dev jiti` in your project";
const ON_IMPORT = "An import runs the file's top level: set the variables that it needs, or give the function a file of its own.";
const BUNDLE =
  "Install the project's packages. If it takes a bundler or a framework to load that module, bundle the file " +
  "with esbuild and check the bundle: docs/targets.md shows how.";
// A load in the past may overwrite no file, and another process may just have cached the same one.
const mayCache = !JSON.parse(process.env.ONEHEAD_SETUP).loads_at;
const importFile = (path) => import(pathToFileURL(path).href);

export async function loadModule(typed) {
  const file = existsSync(typed) ? realpathSync(typed) : resolve(typed);
  const [jiti, tsx] = isTypeScript(file) ? ["jiti", "tsx"].map((name) => findPackage(name, file)) : [];
  const isAlone = isTypeScript(file) && !jiti && !tsx;
  if (isAlone && !(nodeModule.registerHooks && nodeModule.stripTypeScriptTypes)) {
    throw new Unfit(`Node ${process.version} cannot load TypeScript by itself. ${INSTALL}, or use Node 22.15 or later.`);
  }
  try {
    // The thread for hooks takes the environment as it is when the first one is registered.
    if (tsx && !jiti) configureTsx(file);
    if (isTypeScript(file)) resolveByTsconfig();
    if (jiti) return await throughJiti(jiti, file);
    if (tsx) await importFile(tsx);
    // On Node 20, what an imported .cts file requires is not found.
    if (tsx && file.endsWith(".cts")) return nodeModule.createRequire(file)(file);
    if (isAlone) stripTypesOnImport();
    return await importFile(file);
  } catch (error) {
    const isUnparsed = error?.name === "SyntaxError" || /ParseError|Transform failed/.test(error?.message);
    const isUnfound = /NOT_FOUND|UNKNOWN_FILE|UNSUPPORTED_(ESM|DIR)|NOT_DEFINED|NOT_EXPORTED/.test(error?.code);
    const alone = `Node alone takes no JSX, decorators, or types imported without \`type\`. ${INSTALL}.`;
    const advice = isAlone && isUnparsed ? alone : isUnparsed || isUnfound ? BUNDLE : ON_IMPORT;
    throw new Unfit(`could not import ${typed}\n${stackOf(error)}\n${advice}`);
  }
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

/** It lies beneath tsx, which has to see each name as it was written. jiti leaves ES scripts to Node. */
function resolveByTsconfig() {
  if (nodeModule.registerHooks) nodeModule.registerHooks({ resolve: byTsconfig });
  else nodeModule.register("./node_resolve.mjs", import.meta.url);
  // Node 20 has no public hook for `require`.
  const original = nodeModule._resolveFilename;
  nodeModule._resolveFilename = function (specifier, parent, ...rest) {
    const file = parent?.filename && fileBehind(specifier, parent.filename, "require");
    return original.call(this, file || specifier, parent, ...rest);
  };
}

function throughJiti(entry, file) {
  const require = nodeModule.createRequire(file);
  const jiti = require(entry);
  // Its cache would otherwise be written into the user's node_modules.
  const cache = mayCache && process.env.ONEHEAD_CACHE;
  if (!jiti.createJiti) return jiti(file, { cache })(file);
  const importSource = configsOf(file)[0]?.options.jsxImportSource ?? "react";
  const jsx = findPackage(`${importSource}/jsx-runtime`, file) ? { runtime: "automatic", importSource } : true;
  globalThis.oneheadResolve = (name, ...rest) => fileBehind(String(name), ...rest) ?? name;
  const compiler = jiti.createJiti(file, { fsCache: false });
  const transform = (options) => {
    const plugins = [(babel) => importsByTsconfig(babel, options.filename)];
    return { code: compiler.transform({ ...options, babel: { ...options.babel, plugins } }) };
  };
  return jiti.createJiti(file, { fsCache: cache, interopDefault: false, jsx, transform }).import(file);
}

/** A plugin for jiti's Babel. jiti has no hook for resolving, and would take a stale x.js first. */
function importsByTsconfig({ types }, importer) {
  function StringLiteral({ node, parent }) {
    const condition = parent.source === node ? "import" : parent.type === "TSExternalModuleReference" && "require";
    if (condition) node.value = fileBehind(node.value, importer, condition) ?? node.value;
  }
  // The name may be computed.
  function CallExpression({ node }) {
    const condition = node.callee.type === "Import" ? "import" : node.callee.name === "require" && "require";
    if (!condition || !node.arguments.length) return;
    const given = [node.arguments[0], types.stringLiteral(importer), types.stringLiteral(condition)];
    node.arguments[0] = types.callExpression(types.identifier("oneheadResolve"), given);
  }
  return { visitor: { Program: (program) => program.traverse({ StringLiteral, CallExpression }) } };
}

/** It is given the compiler's options without the aliases, which it would apply to every file. */
function configureTsx(file) {
  const configs = configsOf(file);
  const config = configs.find(({ options }) => options.paths || options.baseUrl) ?? configs[0];
  if (config && !process.env.TSX_TSCONFIG_PATH) {
    process.env.TSX_TSCONFIG_PATH = join(process.env.ONEHEAD_CACHE, `tsconfig-${process.pid}.json`);
    const own = { include: [config.folder, dirname(file)], compilerOptions: { ...config.options, paths: null, baseUrl: null } };
    writeFileSync(process.env.TSX_TSCONFIG_PATH, JSON.stringify(own));
  }
  if (!mayCache) process.env.TSX_DISABLE_CACHE = "1";
}

/** Node's built-in stripping refuses files in node_modules. */
function stripTypesOnImport() {
  nodeModule.registerHooks({
    load(url, context, next) {
      if (!isTypeScript(url)) return next(url, context);
      const text = withoutTypes(readFileSync(fileURLToPath(url), "utf8"), url);
      const isModule = /^\s*(import|export)[\s{*"']/m.test(text);
      const source = isModule ? text + commonJsNames(text, fileURLToPath(url)) : text;
      return { format: isModule ? "module" : "commonjs", source, shortCircuit: true };
    },
  });
}

function withoutTypes(text, sourceUrl) {
  try {
    return nodeModule.stripTypeScriptTypes(text);
  } catch {
    // An enum or a parameter property needs more than stripping, which keeps the lines.
    try {
      return nodeModule.stripTypeScriptTypes(text, { mode: "transform", sourceMap: true, sourceUrl });
    } catch (error) {
      throw new SyntaxError(`${fileURLToPath(sourceUrl)}: ${error.message}`);
    }
  }
}

/** For a file that its project compiles to CommonJS. An import is hoisted, so no line moves. */
function commonJsNames(text, file) {
  const values = {
    __filename: JSON.stringify(file),
    __dirname: JSON.stringify(dirname(file)),
    require: `(await import("node:module")).createRequire(${JSON.stringify(file)})`,
    module: "{ exports: {} }",
  };
  const declares = (name) => new RegExp(`\\b(const|let|var|function|import)\\b[^=;("']*\\b${name}\\b`).test(text);
  const names = Object.keys(values).filter((name) => text.includes(name) && !declares(name));
  const address = (name) => `data:text/javascript,${encodeURIComponent(`export default ${values[name]}`)}`;
  return names.map((name) => `\nimport ${name} from "${address(name)}";`).join("");
}
