; A global's type is registered when its module is loaded.
;; pass = "type"
;; whole = true
;; optimised = false

@scale = global float 1.0

!llvm.tysan.globals = !{!4}
!0 = !{!"Simple C/C++ TBAA"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"float", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = !{ptr @scale, !2}
