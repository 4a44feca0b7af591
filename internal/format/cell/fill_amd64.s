//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define SIXTEEN(name, low, high) \
	DATA  name<>+0(SB)/8, $low  \
	DATA  name<>+8(SB)/8, $high \
	GLOBL name<>(SB), RODATA|NOPTR, $16

// Digits are joined into pairs, fours and eights by multiplying neighbours with these and adding.
SIXTEEN(tens, 0x010a010a010a010a, 0x010a010a010a010a)
SIXTEEN(hundreds, 0x0001006400010064, 0x0001006400010064)
SIXTEEN(myriads, 0x0001271000012710, 0x0001271000012710)
SIXTEEN(hundredMillions, 100000000, 100000000)
SIXTEEN(zeros, 0x3030303030303030, 0x3030303030303030)
SIXTEEN(nines, 0x0909090909090909, 0x0909090909090909)
SIXTEEN(allButLast, 0xffffffffffffffff, 0x00ffffffffffffff)

// The rest of a timestamp is :SS.ffffff, whose first digit is at most 5.
SIXTEEN(clockLimits, 0x0909090909090509, 0x0909090909090909)
SIXTEEN(clockDigits, 0x0908070605040201, 0x8080808080808080)

// The sixteen bytes from n on are a mask of the last n.
DATA  lastBytes<>+16(SB)/8, $-1
DATA  lastBytes<>+24(SB)/8, $-1
GLOBL lastBytes<>(SB), RODATA|NOPTR, $32

// PLACES loads *AX: R8 walks the offsets by R9, R10 is skip, R11 usual and R12 assumed.
#define PLACES \
	MOVQ    places_offsets(AX), R8 \
	MOVQ    places_stride(AX), R9  \
	MOVQ    places_skip(AX), R10   \
	MOVBLZX places_usual(AX), R11  \
	MOVBLZX places_assumed(AX), R12

// NEXT puts where the next value ends in DX and its size in AX, unless its form is unusual.
#define NEXT \
	MOVBLZX Cell_Form(R8), AX \
	ORL     R12, AX           \
	TESTL   R11, AX           \
	JZ      done              \
	MOVL    Cell_To(R8), DX   \
	MOVL    DX, AX            \
	SUBL    Cell_From(R8), AX \
	SUBL    R10, AX           \
	ADDQ    R9, R8

// NUMBER is NEXT for a value of one to sixteen bytes, with sixteen before its end. It leaves the size less one.
#define NUMBER \
	NEXT         \
	DECL AX      \
	CMPL AX, $16 \
	JAE  done    \
	CMPL DX, $16 \
	JB   done

// DIGITS turns two texts into the values of their digits under mask, and then into fours. It adds to Y4 the bytes that
// are no digit, and the zeros that are first but not last.
#define DIGITS(text, mask) \
	VPXOR      Y8, text, text   \
	VPAND      mask, text, text \
	VPSUBUSB   Y9, text, Y5     \
	VPOR       Y5, Y4, Y4       \
	VPSLLDQ    $1, mask, Y5     \
	VPANDN     mask, Y5, mask   \
	VPCMPEQB   Y7, text, Y5     \
	VPAND      Y5, mask, mask   \
	VPAND      Y10, mask, mask  \
	VPOR       mask, Y4, Y4     \
	VPMADDUBSW Y11, text, text  \
	VPMADDWD   Y12, text, text

// Y0 has rows 0 and 2, and Y1 rows 1 and 3, since packing them interleaves their halves.
//
// func intVectors(data string, p *places, out []int64) int
TEXT ·intVectors(SB), NOSPLIT, $0-56
	MOVQ           data_base+0(FP), SI
	MOVQ           p+16(FP), AX
	PLACES
	MOVQ           out_base+24(FP), DI
	MOVQ           out_len+32(FP), CX
	LEAQ           lastBytes<>+1(SB), R13
	VPXOR          Y7, Y7, Y7
	VBROADCASTI128 zeros<>(SB), Y8
	VBROADCASTI128 nines<>(SB), Y9
	VBROADCASTI128 allButLast<>(SB), Y10
	VBROADCASTI128 tens<>(SB), Y11
	VBROADCASTI128 hundreds<>(SB), Y12
	VBROADCASTI128 myriads<>(SB), Y13
	VBROADCASTI128 hundredMillions<>(SB), Y14
	ANDQ           $-4, CX
	XORL           BX, BX

four:
	CMPQ        BX, CX
	JGE         done
	NUMBER
	VMOVDQU     -16(SI)(DX*1), X0
	VMOVDQU     (R13)(AX*1), X2
	NUMBER
	VMOVDQU     -16(SI)(DX*1), X1
	VMOVDQU     (R13)(AX*1), X3
	NUMBER
	VINSERTI128 $1, -16(SI)(DX*1), Y0, Y0
	VINSERTI128 $1, (R13)(AX*1), Y2, Y2
	NUMBER
	VINSERTI128 $1, -16(SI)(DX*1), Y1, Y1
	VINSERTI128 $1, (R13)(AX*1), Y3, Y3
	VPXOR       Y4, Y4, Y4
	DIGITS(Y0, Y2)
	DIGITS(Y1, Y3)
	VPTEST      Y4, Y4
	JNZ         done
	VPACKUSDW   Y1, Y0, Y0
	VPMADDWD    Y13, Y0, Y0
	VPSRLQ      $32, Y0, Y1
	VPMULUDQ    Y14, Y0, Y0
	VPADDQ      Y1, Y0, Y0
	VMOVDQU     Y0, (DI)(BX*8)
	ADDQ        $4, BX
	JMP         four

done:
	VZEROUPPER
	MOVQ BX, ret+48(FP)
	RET

// func timeVectors(data string, p *places, m *timeMould, start int64, out []int64) int
TEXT ·timeVectors(SB), NOSPLIT, $8-72
	MOVQ    data_base+0(FP), SI
	MOVQ    data_len+8(FP), AX
	SUBQ    $const_mouldLen, AX
	MOVQ    AX, last-8(SP)
	MOVQ    p+16(FP), AX
	PLACES
	MOVQ    m+24(FP), AX
	MOVQ    timeMould_size(AX), R13
	VMOVDQU timeMould_minute(AX), X5
	VMOVDQU timeMould_pattern(AX), X6
	VMOVDQU timeMould_fixed(AX), X7
	VMOVDQU timeMould_digits(AX), X8
	VMOVDQU clockLimits<>(SB), X9
	VMOVDQU clockDigits<>(SB), X10
	VMOVDQU tens<>(SB), X11
	VMOVDQU hundreds<>(SB), X12
	VMOVDQU myriads<>(SB), X13
	VMOVQ   start+32(FP), X14
	MOVQ    out_base+40(FP), DI
	MOVQ    out_len+48(FP), CX
	XORL    BX, BX

row:
	CMPQ       BX, CX
	JGE        done
	NEXT
	CMPL       AX, R13
	JNE        done
	SUBL       AX, DX
	CMPQ       DX, last-8(SP)
	JGT        done
	VPXOR      (SI)(DX*1), X5, X1
	VPXOR      const_minuteLen(SI)(DX*1), X6, X0
	VPAND      X7, X0, X2
	VPAND      X8, X0, X0
	VPSUBUSB   X9, X0, X3
	VPOR       X2, X1, X1
	VPOR       X3, X1, X1
	VPTEST     X1, X1
	JNZ        done
	VPSHUFB    X10, X0, X0
	VPMADDUBSW X11, X0, X0
	VPMADDWD   X12, X0, X0
	VPACKUSDW  X0, X0, X0
	VPMADDWD   X13, X0, X0
	VPADDQ     X14, X0, X0
	VMOVQ      X0, (DI)(BX*8)
	INCQ       BX
	JMP        row

done:
	MOVQ BX, ret+64(FP)
	RET
