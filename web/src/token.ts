// The daemon's token. It is kept for this tab, or for this browser if the user says so.
const key = "warpfit-token";

export interface TypedToken {
  token: string;
  remember: boolean;
}

export interface TokenQuestion {
  /** What was wrong with the token that the daemon was last given, if it was given one. */
  problem?: string;
  answer: (typed: TypedToken | null) => void;
}

let show: ((question: TokenQuestion | null) => void) | undefined;
let pending: Promise<TypedToken | null> | undefined;

export function storedToken(): string | null {
  return sessionStorage.getItem(key) ?? localStorage.getItem(key);
}

export function forgetToken(): void {
  sessionStorage.removeItem(key);
  localStorage.removeItem(key);
}

/** For a token that the daemon has accepted. Until then, the stored one stays. */
export function keepToken({ token, remember }: TypedToken): void {
  forgetToken();
  (remember ? localStorage : sessionStorage).setItem(key, token);
  if (!pending) show?.(null);
}

export function showQuestionsWith(dialog: typeof show): void {
  show = dialog;
}

/** Resolves to null if the user cancels. Requests that wait together share one question. */
export function askForToken(problem?: string): Promise<TypedToken | null> {
  pending ??= new Promise((resolve) => {
    show?.({
      problem,
      answer(typed) {
        pending = undefined;
        show?.(null);
        resolve(typed);
      },
    });
  });
  return pending;
}
