// Makes a payment's two Ed25519 checks and one signature with OpenSSL, through Node's crypto.
// Each line of input is a count of payments, and the answer is their processor time in nanoseconds.
const crypto = require("node:crypto");
const readline = require("node:readline");

const [permit, base, confirmation] = process.argv.slice(2).map((bytes) => {
  const keys = crypto.generateKeyPairSync("ed25519");
  const message = crypto.randomBytes(Number(bytes));
  return { ...keys, message, signature: crypto.sign(null, message, keys.privateKey) };
});

function holds({ message, publicKey, signature }) {
  return crypto.verify(null, message, publicKey, signature);
}

readline.createInterface({ input: process.stdin }).on("line", (count) => {
  const before = process.cpuUsage();
  for (let i = 0; i < Number(count); i++) {
    if (!holds(permit) || !holds(base)) {
      throw new Error("a signature does not hold");
    }
    crypto.sign(null, confirmation.message, confirmation.privateKey);
  }
  const used = process.cpuUsage(before);
  console.log((used.user + used.system) * 1000);
});
