module example.com/bikes/docks

go 1.22
