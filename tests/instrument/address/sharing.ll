; An access behind a branch keeps its own comparison, of the shadow byte that is already loaded.
;; pass = "address"

define void @shadow_is_loaded_once(ptr %p) sanitize_address {
entry:
  %flag = load i32, ptr %p
  %is_set = icmp ne i32 %flag, 0
  br i1 %is_set, label %then, label %done
then:
  %far = getelementptr inbounds i8, ptr %p, i64 96
  store i64 0, ptr %far
  br label %done
done:
  ret void
}
