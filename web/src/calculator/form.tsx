import { Fragment } from "preact";
import { type Query, setQuery } from "../address";
import { Card } from "../components/card";
import { Field } from "../components/controls";
import { type Input, type Setting, inputsOf, textOf } from "./inputs";
import type { Catalogue } from "./model";

interface FormProps {
  catalogue: Catalogue;
  setting: Setting;
  query: URLSearchParams;
  /** The daemon's, which starts with the name of the input that it refused. */
  error?: Error;
}

/** The address after a change of target, to which an SM count and a page do not carry over. */
export const onTarget = (target: string): Query => ({ target, sm_count: null, page: null });

function TargetChoice({ catalogue: { architectures, gpus }, setting, query }: FormProps) {
  const asCompiled = query.has("file") && !query.has("target");
  const { name } = setting.target;
  const listed = [...architectures, ...gpus].some((each) => each.name === name);
  return (
    <Field label="Architecture or GPU">
      <select
        aria-label="Architecture or GPU"
        value={asCompiled ? "" : name}
        onChange={(e) => setQuery(onTarget(e.currentTarget.value))}
      >
        {query.has("file") && <option value="">What each kernel is compiled for</option>}
        {!listed && <option>{name}</option>}
        <optgroup label="Architectures">
          {architectures.map(({ name }) => (
            <option key={name}>{name}</option>
          ))}
        </optgroup>
        <optgroup label="GPUs">
          {gpus.map(({ name, arch, sm_count }) => (
            <option key={name} value={name}>
              {name} ({arch}, {sm_count} SMs)
            </option>
          ))}
        </optgroup>
      </select>
    </Field>
  );
}

export function Form(props: FormProps) {
  const { setting, query, error } = props;
  const edited = query.has("name") ? { edited: 1 } : {};
  function type({ name, start, about }: Input, text: string) {
    // A blank would leave the address, and the starting value would jump back in.
    setQuery({ [name]: text || (start && " "), ...(about === "kernel" ? edited : { page: null }) });
  }
  return (
    <Card title="Kernel and launch" note="16x16 and 48K are understood.">
      <TargetChoice {...props} />
      <div class="fields">
        {inputsOf(setting).map((input) => {
          const prefix = `${input.name}: `;
          const problem = error?.message.startsWith(prefix) && error.message.slice(prefix.length);
          return (
            <Fragment key={input.name}>
              <Field label={input.label} hint={input.hint}>
                {/* A browser's number field drops letters as they are typed: 16x16 becomes 1616. */}
                <input
                  type="text"
                  autocomplete="off"
                  spellcheck={false}
                  placeholder={input.name === "block" ? "assumed" : undefined}
                  aria-invalid={Boolean(problem)}
                  value={textOf(input, query)}
                  onInput={(e) => type(input, e.currentTarget.value)}
                />
              </Field>
              {problem && (
                <p class="problem">
                  {input.label}: {problem}
                </p>
              )}
            </Fragment>
          );
        })}
      </div>
      {setting.arch.has_wgp && (
        <label class="check">
          <input
            type="checkbox"
            checked={query.has("cu_mode")}
            onChange={(e) => setQuery({ cu_mode: e.currentTarget.checked ? 1 : null, ...edited })}
          />
          CU mode
        </label>
      )}
    </Card>
  );
}
