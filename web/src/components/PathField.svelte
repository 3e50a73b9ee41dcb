<!-- A path on the server's machine, completed as it is typed. -->
<script lang="ts">
  import { api, data } from "../lib/api";
  import { notices } from "../state/notices.svelte";

  interface Props {
    label: string;
    value: string;
    required?: boolean;
    placeholder?: string;
  }
  let { label, value = $bindable(), required, placeholder }: Props = $props();
  const list = $props.id();
  let paths = $state.raw<string[]>([]);

  $effect(() => {
    const start = value;
    if (/^https?:/i.test(start)) return; // which may hold a token
    data(api.GET("/api/paths", { params: { query: { start } } })).then((found) => {
      if (start === value) paths = found;
    }, notices.fail);
  });
</script>

<label class="field">
  {label}
  <input
    bind:value
    {list}
    {required}
    {placeholder}
    data-first={required}
    autocomplete="off"
    spellcheck="false"
  />
  <datalist id={list}>
    {#each paths as path (path)}<option value={path}></option>{/each}
  </datalist>
</label>
