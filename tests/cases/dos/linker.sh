#!/usr/bin/env bash
# Segments combine and group across files, and only what has a value is stored.
# shellcheck source=tests/cases/dos/helpers.bash
. "$(dirname "$0")/helpers.bash"
cat > a.asm << 'MASM'
extern add_up:far
stack segment stack 'STACK'
    dw 2000 dup (?)
stack ends
shared segment common
one db 1
    db ?
shared ends
video segment at 0b800h
corner db ?
video ends
text segment byte public 'CODE'
    assume cs:text, ds:shared, es:video
start: mov ax, shared
    mov ds, ax
    mov ax, video
    mov es, ax
    mov corner, 'A'
    call cs:pointer
    mov ah, 4ch
    int 21h
pointer dd add_up
text ends
end start
MASM
cat > b.asm << 'MASM'
shared segment common
first db ?
second db 40
shared ends
other segment 'CODE'
    assume ds:shared
add_up proc far
    mov al, first
    add al, second
    ret
add_up endp
other ends
end
MASM
wick-as a.asm && wick-as b.asm
wick-ld -s -o p.exe a.o b.o
expect_status 41 wick-run --screen screen.txt p.exe
expect_text screen.txt <<< A
test "$(stat -c %s p.exe)" -lt 200
expect_equal "$(od -An -tu2 -j6 -N2 p.exe | tr -d ' ')" 2
expect_status 1 wick-ld -o p.com a.o b.o
expect_match err 'a .COM cannot hold the number of a segment'
expect_status 1 wick-ld -o p.exe a.o
expect_match err "'add_up'"

printf '%s\n' '.model small' '.stack 100h' '.data?' 'db 40000 dup (?)' '.code' '.startup' '.exit 0' 'end' > big.asm
printf '%s\n' '.model small' '.data' 'db 30000 dup (1)' 'end' > more.asm
wick-as big.asm && wick-as more.asm
wick-ld -o big.exe big.o
test "$(stat -c %s big.exe)" -lt 2000
expect_status 1 wick-ld -o big.exe big.o more.o
expect_match err "the group 'DGROUP' is 70256 bytes, 4720 more than 64K"
expect_status 1 wick-ld --compress-debug-sections=zlib -o big.exe big.o
expect_match err 'compress-debug-sections is not supported for a DOS program'

printf '%s\n' '.model small' 'extern add_up:near' '.code' 'go: call add_up' 'end go' > near.asm
wick-as near.asm
expect_status 1 wick-ld near.o b.o
expect_match err "a near jump or call cannot go from the segment '_TEXT' to 'other'"
printf '%s\n' 'global f' 'f: ret' > flat.asm
wick-as -f elf32 flat.asm
expect_status 1 wick-ld big.o flat.o
expect_match err "is for 16 bits and 'flat.o' is not"

printf '%s\n' '.model huge' '.fardata?' 'dw 40000 dup(?)' .code 'go: .exit' 'end go' > huge.asm
expect_status 125 wick-run huge.asm
expect_match err 'a huge array, one over 64K, is not supported'
