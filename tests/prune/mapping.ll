; Each field's MSan shadow is an offset from its object's, which the code generator computes once.
;; pass = "prune"

declare void @__msan_init()

define void @fields(ptr %p) sanitize_memory {
  %a = getelementptr inbounds i8, ptr %p, i64 8
  %a.address = ptrtoint ptr %a to i64
  %a.mapped = xor i64 %a.address, 87960930222080
  %a.shadow = inttoptr i64 %a.mapped to ptr
  store i64 0, ptr %a.shadow
  store i64 1, ptr %a
  %b = getelementptr inbounds i8, ptr %p, i64 16
  %b.address = ptrtoint ptr %b to i64
  %b.mapped = xor i64 %b.address, 87960930222080
  %b.shadow = inttoptr i64 %b.mapped to ptr
  store i64 0, ptr %b.shadow
  store i64 1, ptr %b
  ret void
}
