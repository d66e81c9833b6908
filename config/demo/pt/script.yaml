# O que a própria demonstração diz em português. A pousada está em hotel.yaml.
no_model_notice: >-
  Nenhum modelo de IA está conectado, então o robô cita os artigos da pousada palavra por palavra e passa o resto para
  uma pessoa.
label: exemplo
note: >-
  Esta conversa é um exemplo. A demonstração escreveu as falas do cliente e as do robô, e nenhum modelo foi chamado. O
  roteamento, as consultas e a verificação de cada resposta são reais.
map:
  title: Mapa de como chegar
  description: Um desenho do caminho a partir da estrada. Envie a quem perguntar como chegar.
experiment:
  slug: demo-pt-acolhimento
  name: "Exemplo: desculpas mais acolhedoras"
  scenario: demo-pt-problemas
  label: satisfeito
  added_in_b: Repita o problema com as suas palavras, para o hóspede saber que foi entendido.
samples:
  - id: sample-lookup
    customer: "Exemplo: resposta com consulta"
    message: Oi! Que horas é o café da manhã? E qual é a senha do wifi?
    attempts:
      - lookups: [horário do café da manhã, senha do wifi]
        reply: >-
          Olá! O café da manhã é servido na varanda, das 7h às 10h30. A rede do Wi-Fi é CapivaraAzul e a senha é
          Jangada-2468.
  - id: sample-corrected
    customer: "Exemplo: preço inventado, retido e corrigido"
    message: Qual é o valor da diária para casal?
    attempts:
      - reply: O quarto de casal sai por R$ 280 a diária, com café da manhã.
      - lookups: [preço do quarto de casal]
        reply: O quarto de casal sai por R$ 320 a diária, com café da manhã. Para quais datas seria?
  - id: sample-triage
    customer: "Exemplo: pergunta para uma pessoa"
    message: Dá para fazer um casamento para 60 convidados no jardim?
    attempts:
      - lookups: [festa de casamento]
        handoff: O hóspede pergunta sobre um casamento para 60 pessoas, e a base de conhecimento não fala de eventos.
  - id: sample-parking
    hours_ago: 24
    customer: "Exemplo: estacionamento"
    message: Tem estacionamento?
    attempts:
      - lookups: [estacionamento]
        files: [Mapa de como chegar]
        reply: Sim. O estacionamento é fechado e custa R$ 30 por noite. O mapa mostra o caminho.
  - id: sample-pets
    hours_ago: 48
    customer: "Exemplo: animais"
    message: Posso levar meu cachorro?
    attempts:
      - lookups: [animais de estimação]
        reply: Pode, sim! Cães e gatos são bem-vindos, com uma taxa de R$ 50 por estadia.
  - id: sample-person
    hours_ago: 49
    customer: "Exemplo: pediu um atendente"
    message: Quero falar com um atendente
    attempts: []
    staff_name: "Exemplo: recepção"
    staff_minutes: 4
    staff: Olá! Aqui é da recepção. Como posso ajudar?
  - id: sample-shuttle
    hours_ago: 72
    customer: "Exemplo: traslado"
    message: Quanto custa o traslado do aeroporto?
    attempts:
      - reply: O traslado custa R$ 60 por trecho.
      - lookups: [traslado do aeroporto]
        reply: O traslado custa R$ 90 por trecho.
  - id: sample-pool
    hours_ago: 120
    customer: "Exemplo: piscina"
    message: Que horas abre a piscina?
    attempts:
      - lookups: [piscina]
        reply: A piscina abre todos os dias das 8h às 21h.
  - id: sample-invoice
    hours_ago: 121
    customer: "Exemplo: nota fiscal"
    message: Vocês emitem nota fiscal para empresa?
    attempts:
      - lookups: [nota fiscal]
        handoff: O hóspede pergunta sobre nota fiscal, e a base de conhecimento não fala disso.
    staff_name: "Exemplo: recepção"
    staff_minutes: 18
    staff: Emitimos, sim. É só informar o CNPJ na chegada.
