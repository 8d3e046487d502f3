import type { ComponentChildren } from "preact";

interface ActionButtonProps {
  class?: string;
  disabled?: boolean;
  "aria-disabled"?: boolean;
  /** Without it, the button submits its form. */
  onPress?: () => void;
  children: ComponentChildren;
}

/**
 * A button that changes something in the daemon. It ignores the second click of a double-click,
 * even when the first has made another button move under the pointer.
 */
export function ActionButton({ onPress, children, ...attributes }: ActionButtonProps) {
  const click = (event: MouseEvent) => (event.detail > 1 ? event.preventDefault() : onPress?.());
  return (
    <button {...attributes} onClick={click}>
      {children}
    </button>
  );
}
