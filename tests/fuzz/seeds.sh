#!/usr/bin/env bash
# seeds.sh FOLDER: fills FOLDER/TARGET with each target's seeds. The commands on the PATH make the binary ones.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"/{elf,archive,mz,hex}
cp -r "$here"/seeds/* "$1"
seeds=$(cd "$1" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cat > helper.asm <<'EOF'
        global helper:function, _start:weak
        common shared 16:8
        section .rodata.str1.1 progbits alloc merge strings byte
text:   db "hi", 0
        section .tdata progbits alloc write tls
own:    dd 1
        section .data
%if __?BITS?__ == 64
        dq text
        section .text
helper: mov rax, [rel shared wrt ..got]
        mov rax, [rel own wrt ..gottpoff]
%else
        dd text
        section .text
helper: mov eax, [ebx + shared wrt ..got]
%endif
        ret
_start: call helper wrt ..plt
        ud2
EOF
printf '%s\n' 'org 0x100' 'mov ah, 9' 'mov dx, text' 'int 0x21' 'mov ax, 0x13' 'int 0x10' ret 'text: db "hi$"' > com.asm
printf '%s\n' .model\ small .stack .data 'text DB "hi$"' .code .startup 'lea dx, text' 'mov ah, 9' 'int 21h' .exit END > exe.asm
printf '%s\n' .model\ flat,stdcall 'ExitProcess PROTO :DWORD' .code 'helper PROC n:DWORD' 'INVOKE ExitProcess, n' \
  'helper ENDP' 'END helper' > masm.asm
printf '%s\n' '.syntax unified' '.global _start, helper' '.type helper, %function' '_start: ldr r1, =text' 'bl helper' \
  'mov r0, #4' 'svc 0x123456' 'udf #0' 'helper: .fnstart' 'movw r2, #:lower16:text' 'bx lr' .cantunwind .fnend .data \
  'text: .asciz "hi"' > arm.s

wick-as -f elf64 -g helper.asm -o "$seeds/elf/64.o"
wick-as -f elf32 helper.asm -o "$seeds/elf/32.o"
wick-as -g exe.asm -o "$seeds/elf/16.o"
wick-as -g masm.asm -o "$seeds/elf/masm.o"
wick-as -g arm.s -o "$seeds/elf/arm.o"
wick-ld -r --compress-debug-sections=zlib "$seeds/elf/64.o" -o "$seeds/elf/compressed.o"
wick-ld -N "$seeds/elf/arm.o" -o "$seeds/elf/arm"
wick-ld -N "$seeds/elf/64.o" -o "$seeds/elf/64"
wick-ld -N "$seeds/elf/32.o" -o "$seeds/elf/32"
echo 'ONE { global: *; };' > versions
wick-ld -shared -soname libhelper.so --version-script versions "$seeds/elf/64.o" -o "$seeds/elf/64.so"

wick-as -f elf64 helper.asm -o a-member-with-a-long-name.o
cp "$seeds/elf/32.o" 32.o
rm -f "$seeds"/archive/{indexed,plain}.a
ar rcsD "$seeds/archive/indexed.a" a-member-with-a-long-name.o
ar rcSD "$seeds/archive/plain.a" 32.o

wick-as -f bin com.asm -o "$seeds/mz/hello.com"
wick-ld "$seeds/elf/16.o" -o "$seeds/mz/described.exe"
wick-ld -s "$seeds/elf/16.o" -o "$seeds/mz/stripped.exe"

wick-ld --rom 0x2fff8:64K --ram 0x80000:4K --oformat ihex 32.o -o "$seeds/hex/linear.hex"
printf '%s\n' :020000021000EC :02001000EBFE05 :0400000310000010D9 :00000001FF > "$seeds/hex/segments.hex"
