; An access is compared with the shadow, unless it is of characters. The optimiser loses its tags.
;; pass = "type"
;; optimised = false

define void @typed(ptr %p) sanitize_type {
  store float 1.0, ptr %p, !tbaa !3
  ret void
}

define i8 @characters(ptr %p) sanitize_type {
  %x = load i8, ptr %p, !tbaa !4
  ret i8 %x
}

!0 = !{!"Simple C/C++ TBAA"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"float", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = !{!1, !1, i64 0}
