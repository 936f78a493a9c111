// Appended to a target: each job of libFuzzer's -fork adds the list of its seeds to seeds.log, as one line.

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    const char option[] = "-seed_inputs=@";
    for (int i = 1; i < *argc; i++) {
        if (strncmp((*argv)[i], option, strlen(option))) continue;
        FILE *list = fopen((*argv)[i] + strlen(option), "r"), *log = fopen("seeds.log", "a");
        for (int byte; (byte = fgetc(list)) != EOF;) fputc(byte, log);
        fputc('\n', log);
        fclose(list), fclose(log);
    }
    return 0;
}
