// The form that queues a sweep. Its inputs are in the address, so other views can fill it in.
import { useEffect } from "preact/hooks";
import { setQuery } from "../address";
import { ActionButton } from "../components/action_button";
import { Card } from "../components/card";
import { Choice, Field, type Option } from "../components/controls";
import { Problem } from "../components/states";
import { call, useAction } from "../daemon";
import * as format from "../format";
import { type Device, useDevices } from "./sweep";

const strategies: Option[] = [
  ["guided", "Guided search"],
  ["exhaustive", "Every config"],
  ["random", "Random search"],
];

function deviceOptions(devices: Device[], asked: string): Option[] {
  const classes = new Map(devices.map((device) => [device.key, format.device(device)]));
  if (asked && !classes.has(asked)) classes.set(asked, `${asked} (not on this machine)`);
  return [["", "The default device"], ...classes];
}

export function Start({ kernels, query }: { kernels: string[]; query: URLSearchParams }) {
  const devices = useDevices();
  const { error, run } = useAction();
  const text = (name: string) => query.get(name) ?? "";
  const number = (name: string) => (text(name) ? Number(text(name)) : null);
  const kernel = text("kernel") || (kernels[0] ?? "");
  const isKnown = kernels.includes(kernel);
  const kernelOptions = kernels.map((name): Option => [name, name]);
  if (!isKnown) kernelOptions.unshift([kernel, `${kernel} (not registered)`]);
  // Once it is in the address, a newly registered kernel cannot take its place.
  useEffect(() => setQuery({ kernel }), [text("kernel") === ""]);
  const strategy = strategies.find(([name]) => name === text("strategy"))?.[0] ?? "guided";
  const isLimited = strategy !== "exhaustive";
  const bound = (name: string) => ({
    value: text(name),
    onInput: (event: { currentTarget: HTMLInputElement }) =>
      setQuery({ [name]: event.currentTarget.value }),
  });
  const limit = (name: string, placeholder: string) =>
    isLimited
      ? { placeholder, ...bound(name) }
      : { placeholder: "no limit", value: "", disabled: true };

  function submit(event: Event) {
    event.preventDefault();
    const request = {
      kernel,
      strategy,
      device: text("device"),
      sizes: text("sizes")
        .split(";")
        .filter((size) => size.trim()),
      ...(isLimited && { budget: number("budget"), time_s: number("time") }),
    };
    run(() => call("POST", "sweeps", request));
  }

  return (
    <Card title="Start a sweep">
      <form class="stack" onSubmit={submit}>
        <Choice
          label="Kernel"
          value={kernel}
          options={kernelOptions}
          onChange={(kernel) => setQuery({ kernel, sizes: null })}
        />
        <Choice
          label="Device"
          value={text("device")}
          options={deviceOptions(devices, text("device"))}
          onChange={(device) => setQuery({ device })}
        />
        <Field label="Sizes" hint="such as nx=64,ny=64; nx=1e3..1e5">
          <input type="text" placeholder="the spec's" spellcheck={false} {...bound("sizes")} />
        </Field>
        <Choice
          label="Strategy"
          value={strategy}
          options={strategies}
          onChange={(strategy) => setQuery({ strategy })}
        />
        <div class="fields">
          <Field label="Budget" hint="configs">
            <input type="number" min={1} {...limit("budget", "automatic")} />
          </Field>
          <Field label="Time" hint="seconds">
            <input type="number" min={1} {...limit("time", "no limit")} />
          </Field>
        </div>
        <Problem
          error={
            isKnown ? error : new Error(`No kernel called "${kernel}" is registered with a spec.`)
          }
        />
        <div class="actions">
          <ActionButton class="primary" disabled={!isKnown}>
            Start
          </ActionButton>
        </div>
      </form>
    </Card>
  );
}
