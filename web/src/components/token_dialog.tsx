import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type TokenQuestion, forgetToken, showQuestionsWith, storedToken } from "../token";
import { Field } from "./controls";

function Question({ problem, answer }: TokenQuestion) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [token, setToken] = useState("");
  const [remember, setRemember] = useState(false);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  function submit(event: Event) {
    event.preventDefault();
    answer({ token: token.trim(), remember });
  }
  return (
    <dialog ref={dialog} aria-labelledby="token-title" onCancel={() => answer(null)}>
      <form class="stack" onSubmit={submit}>
        <h2 id="token-title">This needs the daemon's token</h2>
        {problem && (
          <p class="problem" role="alert">
            {problem}
          </p>
        )}
        <p class="muted">
          <code>warpfit serve</code> names the token's file in its log when it starts. It is{" "}
          <code>warpfit/token</code> in the daemon's <code>$XDG_DATA_HOME</code>, or in{" "}
          <code>~/.local/share</code> if that is not set.
        </p>
        <Field label="Token">
          <input
            type="password"
            required
            pattern="\s*[!-~]+\s*"
            autocomplete="off"
            value={token}
            onInput={(e) => setToken(e.currentTarget.value)}
          />
        </Field>
        <label class="check">
          <input type="checkbox" checked={remember} onChange={() => setRemember(!remember)} />
          Remember it after this tab is closed
        </label>
        <div class="actions">
          <button class="primary">Continue</button>
          <button type="button" onClick={() => answer(null)}>
            Cancel
          </button>
        </div>
      </form>
    </dialog>
  );
}

/** Asks for the token when a request needs it, and offers to forget it afterwards. */
export function TokenDialog() {
  const [{ question }, setState] = useState<{ question?: TokenQuestion | null }>({});
  useLayoutEffect(() => showQuestionsWith((question) => setState({ question })), []);
  if (question) return <Question {...question} />;
  function forget() {
    forgetToken();
    setState({});
  }
  return storedToken() === null ? null : <button onClick={forget}>Forget token</button>;
}
