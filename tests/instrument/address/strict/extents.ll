; A loop keeps what it has learnt of the object behind a base that it does not change.
;; pass = "address"
;; strict = true
;; optimised = false

define void @indexed_in_a_loop(ptr %table) sanitize_address {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i64, ptr %table, i64 %i
  %next = load i64, ptr %at
  %is_end = icmp eq i64 %next, 0
  br i1 %is_end, label %done, label %loop
done:
  ret void
}
