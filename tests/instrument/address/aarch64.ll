; The same checks in AArch64's assembly.
;; pass = "address"
;; whole = true

target triple = "aarch64-unknown-linux-gnu"

define i32 @load(ptr %p) sanitize_address {
  %x = load i32, ptr %p
  ret i32 %x
}
