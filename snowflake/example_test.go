package snowflake_test

import (
	"fmt"
	"log"

	"github.com/idmint/idmint/snowflake"
)

func ExampleNewGenerator() {
	g, err := snowflake.NewGenerator(7, nil) // once, and shared by the whole process
	if err != nil {
		log.Fatal(err)
	}
	id, err := g.Next()
	fmt.Println(g.Layout().Split(id).Worker, err)
	// Output: 7 <nil>
}

func ExampleLayout_Split() {
	id, err := snowflake.ParseDecimal("175928847299117063")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%+v\n", snowflake.Discord().Split(id))
	// Output: {Time:2016-04-30 11:18:25.796 +0000 UTC Worker:32 Sequence:7}
}
