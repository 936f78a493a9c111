// Usage: node check.js GMUT COUNT
//
// Has the Solidity compiler judge COUNT results of each rules file here, and COUNT mutants by the shipped rules.
"use strict";

const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const solc = require("solc");

const DEPTH = 5;
const LEAST_COMPILED = 0.95;
const LEAST_COMPILED_MUTANTS = 0.25;

// Asking for the syntax tree runs all the compiler's analyses. Making code takes far longer.
const BYTECODE_EVERY = 10;

const [gmut, count] = process.argv.slice(2);
const seed = path.join(__dirname, "seed.sol");
const grammar = grammarFolder();

// tree-sitter-solidity is among gmut's development dependencies.
function grammarFolder() {
  const options = { cwd: __dirname, maxBuffer: Infinity };
  const { packages } = JSON.parse(execFileSync("cargo", ["metadata", "--locked", "--format-version=1"], options));
  return path.dirname(packages.find(({ name }) => name === "tree-sitter-solidity").manifest_path);
}

// Passes `use` the folder that a gmut command has filled.
function withOutputs(args, use) {
  using folder = fs.mkdtempDisposableSync(path.join(os.tmpdir(), "gmut-solidity-"));
  execFileSync(gmut, [...args, "-g", grammar, "--seed", "0", "-n", count, "-o", folder.path]);
  return use(folder.path);
}

function errorsOf(content, withBytecode) {
  const outputSelection = { "*": withBytecode ? { "*": ["evm.bytecode.object"] } : { "": ["ast"] } };
  const input = { language: "Solidity", sources: { "input.sol": { content } }, settings: { outputSelection } };
  const { errors = [] } = JSON.parse(solc.compile(JSON.stringify(input)));
  return errors.filter(({ severity }) => severity === "error");
}

// Prints a row of figures, and returns the shares of the distinct files that parse and that compile.
function judge(label, folder) {
  const files = fs.readdirSync(folder).sort();
  const sources = [...new Set(files.map((name) => fs.readFileSync(path.join(folder, name), "utf8")))];
  const verdicts = sources.map((source, index) => errorsOf(source, index % BYTECODE_EVERY === 0));
  const share = (isGood) => verdicts.filter(isGood).length / verdicts.length;
  const parsed = share((errors) => errors.every(({ type }) => type !== "ParserError"));
  const compiled = share((errors) => errors.length === 0);
  const percent = (part) => `${(100 * part).toFixed(1).padStart(5)}%`;
  console.log(
    `${label.padEnd(22)} ${files.length} files, ${sources.length} distinct: ` +
      `${percent(parsed)} parse, ${percent(compiled)} compile`,
  );
  return { parsed, compiled, firstError: verdicts.flat()[0]?.formattedMessage };
}

function expect(isMet, message) {
  if (!isMet) {
    console.error(message);
    process.exitCode = 1;
  }
}

console.log(`solc ${solc.version()}`);
expect(errorsOf("contract C { function f(uint64 x) public { x = -x; } }").length > 0, "solc checks no types");

for (const name of ["revert.rules", "choice.rules", "arith.rules"]) {
  const args = ["rewrite", seed, "--rules", path.join(__dirname, name), "--rewrite-depth", `${DEPTH}`];
  const { parsed, compiled, firstError } = withOutputs(args, (folder) => judge(name, folder));
  expect(parsed === 1 && compiled >= LEAST_COMPILED, `too many errors, such as ${firstError}`);
}

const judgeMutants = (label, rules) =>
  withOutputs(["gen", ...rules], (parents) =>
    withOutputs(["mutate", parents, ...rules], (folder) => judge(label, folder)),
  );
const { compiled, firstError } = judgeMutants("mutants, shipped rules", []);
expect(compiled >= LEAST_COMPILED_MUTANTS, `too many errors, such as ${firstError}`);
judgeMutants("mutants, no rules", ["--rules", "none"]);
