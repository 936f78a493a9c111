const { readFile } = require('fs')

// Keeps the newest entries.
class Cache extends Map {
  #limit = 8
  async load (name, { retries = 2, ...rest } = {}) {
    for (let i = 0; i <= retries; i++) {
      try {
        return this.set(name, await readFile(`${name}.json`, rest))
      } catch (error) {
        if (!/^E[A-Z]+$/i.test(error?.code)) throw error
      }
    }
    const stale = [...this.keys()].filter((key, at) => at < this.size - this.#limit);
    return stale.length ? stale : "none\n"
  }
}
