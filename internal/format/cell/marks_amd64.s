//go:build !purego

#include "textflag.h"

// MATCH sets bytes of all for those of the 32 at the offset that are in Y0, Y1 or Y2, and of others for the last two.
// It gathers the high bits of the text in Y8.
#define MATCH(offset, all, others) \
	VMOVDQU  offset(SI)(BX*1), Y3 \
	VPOR     Y3, Y8, Y8           \
	VPCMPEQB Y3, Y0, all          \
	VPCMPEQB Y3, Y1, others       \
	VPCMPEQB Y3, Y2, Y3           \
	VPOR     Y3, others, others   \
	VPOR     others, all, all

// TAKE moves the lowest bit of AX into the marks.
#define TAKE(offset) \
	TZCNTQ AX, DX \
	BLSRQ  AX, AX \
	ADDL   BX, DX \
	MOVL   DX, offset(R10)

// Marks are written six at a time, however few there are, because a branch on their number would be mispredicted.
// The next stride overwrites the surplus. Y9 counts the others.
//
// func markVectors(data string, at int, bytes *[3]byte, marks *int32, want int) (n, others, next int, ascii bool)
TEXT ·markVectors(SB), NOSPLIT, $0-73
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
	VPXOR        Y8, Y8, Y8
	VPXOR        Y9, Y9, Y9
	VPXOR        Y10, Y10, Y10

stride:
	CMPQ       BX, R8
	JGT        done
	CMPQ       CX, R9
	JGE        done
	PREFETCHT0 1024(SI)(BX*1)
	MATCH(0, Y4, Y5)
	MATCH(32, Y6, Y7)
	VPADDB     Y5, Y7, Y5
	VPSUBB     Y5, Y10, Y5
	VPSADBW    Y5, Y10, Y5
	VPADDQ     Y5, Y9, Y9
	VPMOVMSKB  Y4, AX
	VPMOVMSKB  Y6, DX
	SHLQ       $32, DX
	ORQ        DX, AX
	LEAQ       (DI)(CX*4), R10
	POPCNTQ    AX, DX
	ADDQ       DX, CX

six:
	TAKE(0)
	TAKE(4)
	TAKE(8)
	TAKE(12)
	TAKE(16)
	TAKE(20)
	ADDQ  $24, R10
	TESTQ AX, AX
	JNZ   six
	ADDQ  $64, BX
	JMP   stride

done:
	VEXTRACTI128 $1, Y9, X3
	VPADDQ       X3, X9, X9
	VMOVQ        X9, AX
	VPEXTRQ      $1, X9, DX
	ADDQ         DX, AX
	MOVQ         AX, others+56(FP)
	VPMOVMSKB    Y8, AX
	TESTL        AX, AX
	SETEQ        ascii+72(FP)
	MOVQ         CX, n+48(FP)
	MOVQ         BX, next+64(FP)
	VZEROUPPER
	RET
