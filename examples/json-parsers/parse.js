// Node's JSON.parse, kept alive for gmut diff.

function answer(text) {
  try {
    return JSON.stringify(JSON.parse(text ?? ""));
  } catch {
    return "rejected";
  }
}

require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => console.log(JSON.stringify(answer(JSON.parse(line).text))));
