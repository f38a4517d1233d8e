; A function that calls keeps the hash of its stack, and mends it where an exception comes in.
;; pass = "race"

declare void @callee()
declare i32 @personality(...)

define void @leaf() sanitize_thread {
  ret void
}

define void @catches() sanitize_thread personality ptr @personality {
entry:
  invoke void @callee() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}

define void @must_jump() sanitize_thread {
  musttail call void @callee()
  ret void
}
