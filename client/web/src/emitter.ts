/** Something that tells its listeners about events. */
export class Emitter<Event = void> {
  private readonly listeners = new Set<(event: Event) => void>();

  /** Returns a function that ends the subscription. */
  subscribe(listener: (event: Event) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  protected emit(event: Event): void {
    this.listeners.forEach((listener) => listener(event));
  }
}
