const MAX_HELMETS = 6

export class Basket {
  #bikes: string[] = []
  #helmets = 0

  addBike(frame: string): number {
    return this.#bikes.push(frame)
  }

  removeBike(frame: string): number {
    this.#bikes = this.#bikes.filter((other) => other !== frame)
    return this.#bikes.length
  }

  addHelmets(count: number): number {
    if (count < 1 || count > MAX_HELMETS) throw new RangeError(`order 1 to ${MAX_HELMETS} helmets at a time`)
    return (this.#helmets += count)
  }
}
