struct account {
  char name[8];
  int balance;
};

int main(void) {
  struct account account = {.balance = 100};
  for (int i = 0; i <= 8; i++)
    account.name[i] = ' ';
  return account.balance;
}
// finds: intra-object-overflow
// flags: --strict
