target datalayout = "e-p:32:32"
%struct.list = type { %struct.list*, void (i8*)*, [0 x i8] }
@first = global %struct.list { %struct.list* @first, void (i8*)* bitcast (void (i32*)* @visit to void (i8*)*), [0 x i8] zeroinitializer }
@buffer = external global [8 x i32]
declare i32 @setjmp(i32*)
declare i8* @realloc(i8*, i32)

define void @visit(i32* %0) {
  %2 = atomicrmw add i32* %0, i32 1 seq_cst
  %3 = call i8* asm "mov $1, $0", "=r,r"(i32* %0)
  ret void
}

define i8* @walk(%struct.list* %list) {
  %list.addr = alloca %struct.list*
  store %struct.list* %list, %struct.list** %list.addr
  %1 = call i32 @setjmp(i32* getelementptr ([8 x i32], [8 x i32]* @buffer, i32 0, i32 0))
  br label %2
2:
  %3 = load volatile %struct.list*, %struct.list** %list.addr
  %4 = getelementptr %struct.list, %struct.list* %3, i32 0, i32 1
  %5 = load void (i8*)*, void (i8*)** %4
  %6 = bitcast %struct.list* %3 to i8*
  call void %5(i8* %6)
  %7 = load i8, i8* %6
  store i8 %7, i8* inttoptr (i32 4096 to i8*)
  br i1 true, label %2, label %8
8:
  %9 = call i8* @realloc(i8* %6, i32 20)
  ret i8* %9
}
