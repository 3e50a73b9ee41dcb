/** A choice that outlasts a reload, and a visit to another page. */
export class Kept {
  private now = $state<string | null>(null);
  private key: string;

  constructor(name: string, campaign: number) {
    this.now = sessionStorage.getItem((this.key = `dashboard.${campaign}.${name}`));
  }

  get value(): string | null {
    return this.now;
  }

  set value(value: string) {
    sessionStorage.setItem(this.key, (this.now = value));
  }
}
