// Turns V8's counts for the blocks of a function into the lines that no call ran.
import { readFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { after, indexAt } from "./node_tokens.mjs";

const ARM = /^(\?|:|\?\?=?|&&=?|\|\|=?|\?\.)$/;
const NO_WORK = /^(else|try|catch|finally|do|default)$/;

/** The first line of each run of such lines. `all` has each function of the script that V8 counted. */
export function unreachedIn(script, entered, all) {
  const lineOf = lineFinder(script);
  if (!lineOf) return [];
  const statuses = entered.map((one) =>
    tokensThatWork(script.tokens, one, all).map(([token, ran]) => [lineOf(token), ran]),
  );
  const reached = new Set(
    statuses
      .flat()
      .filter(([, ran]) => ran)
      .map(([line]) => line),
  );
  const firsts = statuses.flatMap((pairs) => {
    const lines = pairs.map(([line]) => line).filter(Boolean);
    return lines.filter((line, index) => !reached.has(line) && reached.has(lines[index - 1]));
  });
  return [...new Set(firsts)].sort((a, b) => a - b);
}

/** Those of the function itself, not of functions within it, each with whether it ran. */
function tokensThatWork(tokens, { start, end, counts }, all) {
  const [first, last] = [indexAt(tokens, start), indexAt(tokens, end)];
  const paint = (marks, from, to, value) =>
    marks.fill(value, indexAt(tokens, from) - first, indexAt(tokens, to) - first);
  const takes = counts.map((ranges) => {
    const ran = new Uint8Array(last - first);
    // Inner ranges come after outer ones. An untaken arm is part of a statement that ran.
    for (const { startOffset, endOffset, count } of ranges) {
      if (count || !isArm(tokens, startOffset, endOffset)) paint(ran, startOffset, endOffset, count ? 1 : 0);
    }
    return ran;
  });
  const isLeftOut = new Uint8Array(last - first);
  for (const inner of all) {
    if (inner.start > start && inner.end <= end) paint(isLeftOut, inner.start, inner.end, 1);
  }
  return tokens.slice(first, last).flatMap((token, index) => {
    if (token.text === "catch" && token.next.text === "(" && token.before.text === "}") {
      paint(isLeftOut, token.start, token.next.close.start, 1);
    } else if (token.text === "case" && token.before.text !== ".") {
      let colon = token;
      while (colon.text !== ":" && colon.start < end) colon = after(colon);
      paint(isLeftOut, token.start, colon.start, 1);
    }
    const works = !index || (!isLeftOut[index] && token.kind !== "mark" && !NO_WORK.test(token.text));
    return works ? [[token, !index || takes.some((ran) => ran[index])]] : [];
  });
}

function isArm(tokens, start, end) {
  const token = tokens[indexAt(tokens, start)];
  return token?.start < end && (ARM.test(token.text) || ARM.test(token.before.text));
}

/** From a token to its line in the user's file, if that can be known. */
function lineFinder({ file, source }) {
  const starts = [0, ...Array.from(source.matchAll(/\n/g), ({ index }) => index + 1)];
  const lines = starts.map((start) => ({ start }));
  const lineAt = (token) => indexAt(lines, token.start + 1);
  const written = readFileSync(file, "utf8").replace(/^\uFEFF/, "");
  if (isSameButForTypes(source.replace(/^\uFEFF/, ""), written)) return lineAt;
  const inline = source.slice(source.lastIndexOf("//# sourceMappingURL=data:")).match(/base64,(\S+)/);
  if (!inline) return undefined;
  const payload = JSON.parse(Buffer.from(inline[1], "base64").toString());
  if (payload.sources.length !== 1) return undefined;
  const map = new SourceMap(payload);
  // jiti puts its wrapper on the first line after the map is made.
  const wrapper = source.match(/^\((async )?function \(exports, require[^)]*\) \{ /)?.[0].length ?? 0;
  return (token) => {
    const line = lineAt(token) - 1;
    const entry = map.findEntry(line, token.start - (line ? starts[line] : wrapper));
    return entry.generatedLine === line ? entry.originalLine + 1 : undefined;
  };
}

/** Node strips types by writing blanks over them, so every line stays in its place. */
function isSameButForTypes(source, written) {
  if (source.startsWith(written)) return true;
  const [ran, own] = [source, written].map((text) => text.split("\n"));
  return own.every((line, index) => line.length === ran[index]?.length);
}
