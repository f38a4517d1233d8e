; The second test of the divisor goes. The handler that stays is said to leave memory alone.
;; pass = "prune"

@site = private global i8 0

declare void @__ubsan_handle_divrem_overflow(ptr, i64, i64)

define i64 @divides_twice(i64 %a, i64 %d) {
entry:
  %ok = icmp ne i64 %d, 0
  br i1 %ok, label %first, label %failed
failed:
  call void @__ubsan_handle_divrem_overflow(ptr @site, i64 %a, i64 %d)
  br label %first
first:
  %b = udiv i64 %a, %d
  %still_ok = icmp ne i64 %d, 0
  br i1 %still_ok, label %second, label %failed_again
failed_again:
  call void @__ubsan_handle_divrem_overflow(ptr @site, i64 %b, i64 %d)
  br label %second
second:
  %c = udiv i64 %b, %d
  ret i64 %c
}
