package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

type Point struct{ x, y int }

func times(a int, b int) int {
	product := a * b // @multiply
	return product   // @give
}

func factorial() int {
	many := []int{}
	for n := 1000; n < 6000; n++ {
		many = append(many, n)
	}
	numbers := []int{11, 22, 33}
	word := "面积"
	ages := map[string]int{"ann": 37}
	point := Point{10, 20}
	result := 1
	for i := 1; i <= 5; i++ {
		fmt.Println("round", i) // @round
		// @nothing
		result = times(result, i) // @call
	}
	fmt.Print("result ", result) // @done
	fmt.Fprint(io.Discard, many, numbers, word, ages, point)
	return result % 100
}

func echo(argument string) {
	fmt.Printf("[%s] [%s]\n", argument, os.Getenv("GIVEN"))
	io.Copy(os.Stdout, os.Stdin)
	fmt.Fprintln(os.Stderr, "error")
	child := exec.Command("sh", "-c", "echo child; exit 5")
	child.Stdout = os.Stdout
	child.Run()
	fmt.Printf("child gave %d, no newline", child.ProcessState.ExitCode())
}

func spin() {
	fmt.Println("spinning")
	for {
		if _, absent := os.Stat("quit"); absent == nil {
			return
		}
		time.Sleep(2 * time.Millisecond) // @turn
	}
}

func deadlock() {
	var first, second sync.Mutex
	taken := make(chan bool)
	// With nothing else to wait for, the runtime would end the program itself.
	go time.Sleep(time.Hour)
	first.Lock()
	go func() {
		second.Lock()
		taken <- true
		first.Lock() // @worker
	}()
	<-taken
	second.Lock() // @waiter
}

func scribble(cell *int) {
	*cell = 666 // @scribble
}

func corrupt() int {
	balance := 100
	other := times(2, 3) // @sound
	scribble(&balance)
	return other / balance
}

func main() {
	mode := os.Args[1]
	var nowhere *int
	switch mode {
	case "factorial":
		os.Exit(factorial())
	case "corrupt":
		os.Exit(corrupt())
	case "echo":
		echo(os.Args[2])
	case "deadlock":
		deadlock()
	case "flood":
		for i := 0; i < 20000; i++ {
			fmt.Printf("%01000d\n", i)
		}
	case "spin":
		spin() // @spin
	case "fault":
		*nowhere = 1 // @fault
	case "throw":
		fmt.Print(strings.Repeat(mode, -len(mode))) // @throw
	}
}
