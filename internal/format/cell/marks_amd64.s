//go:build !purego

#include "textflag.h"

// MATCH sets a bit of mask for each of the 32 bytes at the offset that is one of those in Y0, Y1 and Y2.
// It adds the number of those in Y1 and Y2 to R11.
#define MATCH(offset, mask) \
	VMOVDQU   offset(SI)(BX*1), Y3 \
	VPCMPEQB  Y3, Y0, Y4           \
	VPCMPEQB  Y3, Y1, Y5           \
	VPCMPEQB  Y3, Y2, Y3           \
	VPOR      Y3, Y5, Y3           \
	VPMOVMSKB Y3, mask             \
	POPCNTL   mask, mask           \
	ADDQ      mask, R11            \
	VPOR      Y4, Y3, Y3           \
	VPMOVMSKB Y3, mask

// TAKE moves the lowest bit of AX into the marks.
#define TAKE(offset) \
	TZCNTQ AX, DX \
	BLSRQ  AX, AX \
	ADDL   BX, DX \
	MOVL   DX, offset(R10)

// Marks are written eight at a time, however few there are, because a branch on their number would be mispredicted.
// The next stride overwrites the surplus.
//
// func markVectors(data string, at int, bytes *[3]byte, marks *int32, want int) (n, others, next int)
TEXT ·markVectors(SB), NOSPLIT, $0-72
	MOVQ         data_base+0(FP), SI
	MOVQ         data_len+8(FP), R8
	MOVQ         at+16(FP), BX
	MOVQ         bytes+24(FP), AX
	MOVQ         marks+32(FP), DI
	MOVQ         want+40(FP), R9
	VPBROADCASTB 0(AX), Y0
	VPBROADCASTB 1(AX), Y1
	VPBROADCASTB 2(AX), Y2
	SUBQ         $64, R8
	XORL         CX, CX
	XORL         R11, R11

stride:
	CMPQ    BX, R8
	JGT     done
	CMPQ    CX, R9
	JGE     done
	PREFETCHT0 1024(SI)(BX*1)
	MATCH(0, AX)
	MATCH(32, DX)
	SHLQ    $32, DX
	ORQ     DX, AX
	LEAQ    (DI)(CX*4), R10
	POPCNTQ AX, DX
	ADDQ    DX, CX

eight:
	TAKE(0)
	TAKE(4)
	TAKE(8)
	TAKE(12)
	TAKE(16)
	TAKE(20)
	TAKE(24)
	TAKE(28)
	ADDQ  $32, R10
	TESTQ AX, AX
	JNZ   eight
	ADDQ  $64, BX
	JMP   stride

done:
	VZEROUPPER
	MOVQ CX, n+48(FP)
	MOVQ R11, others+56(FP)
	MOVQ BX, next+64(FP)
	RET
