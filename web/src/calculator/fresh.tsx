import type { ComponentChildren } from "preact";
import { Loaded } from "../components/states";
import type { Answer } from "../daemon";

interface FreshProps<T> {
  answer: Answer<T | undefined>;
  children: (value: T) => ComponentChildren;
}

/** Like Loaded, but the answer to an earlier question does not stay under an error. */
export function Fresh<T>({ answer, children }: FreshProps<T>) {
  return (
    <Loaded answer={{ ...answer, value: answer.error ? undefined : answer.value }}>
      {children}
    </Loaded>
  );
}
