source_filename = "opaque.c"
target datalayout = "e-p:64:64-i64:64"
%struct.node = type { ptr, [4 x ptr], i32, { ptr, double } }
%struct.packed = type <{ i8, ptr }>
@x = global i32 0
@head = internal global %struct.node { ptr @x, [4 x ptr] zeroinitializer, i32 1, { ptr, double } { ptr @pick, double 0.0 } }
@inner = global ptr getelementptr (%struct.node, ptr @head, i64 0, i32 1, i64 2)
@same = alias i32, ptr @x
@format = private unnamed_addr constant [5 x i8] c"%s%n\00"
declare ptr @malloc(i64)
declare i32 @printf(ptr, ...)
declare ptr @fmemopen(ptr, i64, ptr)
declare void @qsort(ptr, i64, i64, ptr)
declare i32 @pthread_create(ptr, ptr, ptr, ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.va_start.p0(ptr)
declare ptr @elsewhere(ptr)

define internal ptr @make(i64 %count) {
  %bytes = mul i64 %count, 64
  %new = call ptr @malloc(i64 %bytes)
  ret ptr %new
}

define ptr @pick(ptr noalias %a, ptr %b) {
  store i32 1, ptr %a
  store i32 2, ptr %b
  %n = load i32, ptr %a
  %c = icmp eq i32 %n, 0
  %r = select i1 %c, ptr %a, ptr @head
  ret ptr %r
}

define ptr @last(ptr byval(%struct.packed) %first, ...) {
  %list = alloca ptr
  call void @llvm.va_start.p0(ptr %list)
  %r = va_arg ptr %list, ptr
  ret ptr %r
}

define i32 @main(i32 %argc, ptr %argv) !dbg !0 {
entry:
  %slot = alloca ptr
  %local = alloca %struct.node
  #dbg_declare(ptr %slot, !2, !DIExpression(), !4)
  #dbg_declare(ptr %local, !3, !DIExpression(), !4)
  store ptr @same, ptr %slot, !dbg !4
  %node = call ptr @make(i64 2), !dbg !4
  br label %loop
loop:
  %at = phi ptr [ %node, %entry ], [ %next, %body ]
  switch i32 %argc, label %body [
    i32 0, label %done
  ]
body:
  %item = getelementptr inbounds %struct.node, ptr %at, i64 0, i32 1, i32 %argc
  %old = load ptr, ptr %slot, !dbg !4
  store ptr %old, ptr %item
  store ptr %item, ptr %slot
  %word = ptrtoint ptr %at to i64
  %sum = add i64 %word, 64
  %next = inttoptr i64 %sum to ptr
  br label %loop
done:
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %local, ptr align 8 @head, i64 64, i1 false)
  %whole = load %struct.node, ptr %local
  %f = extractvalue %struct.node %whole, 3, 0
  %changed = insertvalue %struct.node %whole, ptr %node, 0
  store %struct.node %changed, ptr %at
  %got = call ptr %f(ptr %node, ptr @x), !dbg !4
  %pair = cmpxchg ptr @inner, ptr null, ptr %got seq_cst seq_cst
  %wide = load <2 x ptr>, ptr %local
  %any = call ptr (ptr, ...) @last(ptr byval(%struct.packed) %local, ptr %got)
  call void @qsort(ptr %node, i64 2, i64 64, ptr @pick)
  call i32 @pthread_create(ptr %local, ptr null, ptr @elsewhere, ptr %any)
  call i32 (ptr, ...) @printf(ptr @format, ptr %argv, ptr @x)
  call ptr @fmemopen(ptr %node, i64 8, ptr @format)
  ret i32 0
}

!0 = distinct !DISubprogram(name: "main", file: !1, line: 1)
!1 = !DIFile(filename: "opaque.c", directory: ".")
!2 = !DILocalVariable(name: "p", scope: !0, file: !1, line: 2, type: !5)
!3 = !DILocalVariable(name: "s", scope: !0, file: !1, line: 3, type: !6)
!4 = !DILocation(line: 4, column: 1, scope: !0)
!5 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: !6, size: 64)
!6 = !DICompositeType(tag: DW_TAG_structure_type, name: "node", size: 512, elements: !7)
!7 = !{!8, !9}
!8 = !DIDerivedType(tag: DW_TAG_member, name: "next", baseType: !5, size: 64)
!9 = !DIDerivedType(tag: DW_TAG_member, name: "items", baseType: !10, size: 256, offset: 64)
!10 = !DICompositeType(tag: DW_TAG_array_type, baseType: !5, size: 256)
